// Checks a signed object here in the browser, with no help from the server but its public keys.

/** RFC 8785. JavaScript sorts keys and writes strings and numbers as that asks. */
function canonical(value) {
  if (Array.isArray(value)) return `[${value.map(canonical)}]`;
  if (value === null || typeof value !== "object") return JSON.stringify(value);
  return `{${Object.keys(value)
    .sort()
    .map((key) => `${JSON.stringify(key)}:${canonical(value[key])}`)}}`;
}

const bytesOf = (value) => new TextEncoder().encode(canonical(value));
const decoded = (text) => Uint8Array.from(atob(text.replaceAll("-", "+").replaceAll("_", "/")), (c) => c.charCodeAt(0));

async function sha256(value) {
  const digest = new Uint8Array(await crypto.subtle.digest("SHA-256", bytesOf(value)));
  return Array.from(digest, (byte) => byte.toString(16).padStart(2, "0")).join("");
}

/** `state` is verified, failed or unchecked, and `text` says why. */
export async function verify({ signature, ...signed }, keys, proof) {
  const key = keys.find(({ kid }) => kid === signed.key_id);
  if (!key) return { state: "failed", text: "It is signed with a key that this proxy does not publish." };
  let publicKey;
  try {
    publicKey = await crypto.subtle.importKey("raw", decoded(key.x), "Ed25519", false, ["verify"]);
  } catch {
    const cause = crypto.subtle
      ? "This browser has no Ed25519"
      : "Browsers check signatures only on HTTPS or localhost";
    return { state: "unchecked", text: `${cause}. Run: memvouch receipts verify` };
  }
  const check = async () => crypto.subtle.verify("Ed25519", publicKey, decoded(signature), bytesOf(signed));
  if (!(await check().catch(() => false)))
    return { state: "failed", text: "The signature does not match the receipt." };
  if (proof && (await sha256(proof)) !== signed.proof_sha256) {
    return { state: "failed", text: "The signature holds, but the proof is not the one that was signed." };
  }
  if (key.vouched === false)
    return { state: "unchecked", text: "The signature holds, but nothing vouches for its key." };
  return {
    state: "verified",
    text: `This browser checked the Ed25519 signature${proof ? " and the proof's hash" : ""}.`,
  };
}
