// Numbers and times for people. What is not known is a dash.

export const UNKNOWN = "–";
const known = (format) => (value) =>
  value === null || value === undefined ? UNKNOWN : format(value).replace(/^-/, "−");
const number = (options) => new Intl.NumberFormat("en", { signDisplay: "negative", ...options }).format;
const dated = (options) => known((time) => new Date(time).toLocaleString(undefined, options));
const isThisYear = (time) => new Date(time).getFullYear() === new Date().getFullYear();
/** An import may be years old, and an expiry years away. */
const timed = (options) => (time) => dated(isThisYear(time) ? options : { year: "numeric", ...options })(time);
const dollars = (options) => number({ style: "currency", currency: "USD", ...options });
const [cents, slivers] = [dollars({}), dollars({ maximumSignificantDigits: 2 })];
const CLOCK = { hour: "2-digit", minute: "2-digit", hourCycle: "h23" };
const DAY = { month: "short", day: "numeric" };

export const whole = known(number({ maximumFractionDigits: 0 }));
export const compact = known(number({ notation: "compact", maximumSignificantDigits: 3 }));
export const percent = known(number({ style: "percent", maximumFractionDigits: 1 }));
export const money = known((amount) => (Number(amount) && Math.abs(amount) < 0.1 ? slivers : cents)(Number(amount)));
const threeDigits = number({ maximumSignificantDigits: 3 });
export const millis = known((ms) => (ms < 1000 ? `${threeDigits(ms)} ms` : `${threeDigits(ms / 1000)} s`));
export const bytes = known((size) =>
  size < 1e3 ? `${size} B` : size < 1e6 ? `${threeDigits(size / 1e3)} kB` : `${threeDigits(size / 1e6)} MB`,
);
export const share = (part, total) => percent(Number(total) && part !== null ? part / total : null);
export const counted = (count, one, many = `${one}s`) => `${whole(count)} ${count === 1 ? one : many}`;

export const clock = dated(CLOCK);
export const day = dated(DAY);
export const utcDay = dated({ ...DAY, timeZone: "UTC" });
export const date = dated({ year: "numeric", ...DAY });
export const minute = timed({ ...DAY, ...CLOCK });
export const moment = timed({ ...DAY, ...CLOCK, second: "2-digit" });

const utcDate = dated({ year: "numeric", ...DAY, timeZone: "UTC" });
/** An `observed_at` that was given as a date is stored as midnight UTC, which further west is the day before. */
export const observed = (time, format = date) => (Date.parse(time) % 86_400_000 === 0 ? utcDate : format)(time);

export const spaced = (word) => word.replaceAll("_", " ");
export const saving = (cost) => (cost ? cost.baseline - cost.spent : null);
