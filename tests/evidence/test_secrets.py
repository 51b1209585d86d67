"""Keys are put together here, so that no scanner takes this file for a leak."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memvouch.evidence.secrets import MASK, mask, mask_values
from tests.seeded import seeded

RANDOM = "q7Zt4Lw9Xc2Vb8Nm5Kj3Hg6Fd1Sa0PoIuYtR"
KEYS = [
    *(prefix + RANDOM for prefix in ("sk-", "sk-ant-api03-", "sk_live_", "ghp_", "github_pat_", "xoxb-", "npm_")),
    "hf_" + "qZtLwXcVbNmKjHgFd" * 2,
    "AKIA" + "Q7ZT4LW2XC2VB5NM",
    "AIza" + RANDOM[:35],
    f"eyJ{RANDOM}.eyJ{RANDOM}.{RANDOM}",
]
BEGIN, END = (f"-----{word} RSA PRIVATE KEY-----" for word in ("BEGIN", "END"))
# A long text is sifted in a way of its own.
PAGE = "Nothing to see here.\n" * 100


@pytest.mark.parametrize("key", KEYS)
@pytest.mark.parametrize("place", ["%s", "Use %s.", "密钥是%s请保存", r'{"text":"first\n%s"}'])
def test_a_key_is_known_by_its_shape(key, place):
    assert mask(place % key) == (place % MASK, {key})
    assert mask(place % key + "\n" + PAGE) == (place % MASK + "\n" + PAGE, {key})


@pytest.mark.parametrize(
    ("place", "secret"),
    [
        ("mysql://ines:%s@db.test/yard", "low-tide"),
        ("redis://:%s@[::1]:6379", "t@de?9"),
        ("My password is %s.", "oyster42"),
        ("password:   %s", "P@ss.w0rd"),
        ("Server=db;Password=%s;Pooling=true", "ebb.12345"),
        ("login --password %s --quiet", "oyster42"),
        ("export DB_PASSWORD=%s", "oyster"),
        ("DB_PASS=%s", "oyster42"),
        ('export FORGE_TOKEN="%s"', RANDOM),
        ('{"token": "%s"}', RANDOM),
        ('{"client_secret" :  "%s"}', "oysters"),
        (r'run {"body":"{\"api_key\": \"%s\"}"}', "oysters"),
        ("'password' => '%s'", "oysters"),
        ("aws_secret_access_key = %s", f"{RANDOM}/+ab"),
        ("x-api-key: %s", RANDOM),
        ("AP\u0130_KEY: %s", "istiridye\u0664\u0662"),
        ("Authorization: Bearer %s", RANDOM),
        ("Authorization: Basic %s", "aW5lczpveXN0ZXI="),
        (f"{BEGIN}%s{END} is mine", f"\n{RANDOM}\n{RANDOM}\n"),
        (f'"{BEGIN}%s{END}"', rf"\n{RANDOM}\n"),
        (f"{BEGIN}%s", f"\n{RANDOM} and cut off"),
    ],
)
def test_a_secret_is_known_by_its_place(place, secret):
    assert mask(place % secret)[0] == place % MASK
    assert mask(PAGE + place % secret)[0] == PAGE + place % MASK
    assert mask(place % MASK) == (place % MASK, set())


@pytest.mark.parametrize(
    "text",
    [
        "I forgot my password, and the secret is patience.",
        "def login(password: str, api_key: str | None = None): ...",
        "password = read_password2()",
        'password = form2["password"]',
        "api_key = settings.KEY_2",
        'PASSWORD=os.getenv("PASSWORD")',
        "connect(API_KEY=None)",
        "API_KEY=your_key_here",
        "PASSWORD=$DB_PASSWORD",
        '"password": "${PASSWORD}"',
        '"password": "Password"',
        'API_KEY = "YARD_API_KEY"',
        "postgres://app:${PASSWORD}@db.test",
        "http://localhost:8080?to=ines@yard.test",
        '{"url":"http://localhost:3000","owner":"ines@yard.test"}',
        "ssh://git@forge.test:22/yard",
        "max_tokens=100000",
        'eos_token = "<|endoftext|>"',
        f'"nextPageToken": "{RANDOM}"',
        f"task-{RANDOM}",
        "hf_hub_download_with_retries_v2",
        "npm_package_dependencies_base64_js",
        "the bearer of-very-bad-news-indeed",
        f'if line == "{BEGIN}":\n    return True',
        "commit 9fceb02d0ae598e95dc970b74767f19372d61af8",
    ],
)
def test_code_and_prose_about_secrets_are_left_alone(text):
    assert mask(text) == (text, set())


def test_a_secret_is_masked_where_it_is_repeated():
    text, found = mask("Try oyster42. Yes, the password is oyster42")
    assert text == f"Try {MASK}. Yes, the password is {MASK}"
    assert mask("I typed oyster42!", found)[0] == f"I typed {MASK}!"


def test_a_plain_word_is_not_hunted_down():
    assert mask("postgres://postgres:postgres@db.test") == (f"postgres://postgres:{MASK}@db.test", set())


def test_a_long_list_of_secrets_is_masked_whole_and_remembered_in_part():
    text, found = mask("".join(f"password=oyster{n:04}\n" for n in range(1000)))
    assert text == f"password={MASK}\n" * 1000
    assert 0 < len(found) < 1000


@seeded
@given(st.text("ab \nİ", max_size=20), st.integers(0, 60), st.sampled_from(KEYS))
def test_a_secret_is_found_at_any_offset(filler, times, key):
    place = filler * times + " %s\nthe password is %s\n" + filler
    assert mask(place % (key, "oyster42"))[0] == place % (MASK, MASK)


def test_values_are_masked_by_the_name_of_their_field_too():
    value = {"db": {"Password": "open sesame", "port": 5432}, "api_key": [123456], "notes": [KEYS[0], None], KEYS[1]: 1}
    assert json.dumps(mask_values(value)) == json.dumps(
        {"db": {"Password": MASK, "port": 5432}, "api_key": [MASK], "notes": [MASK, None], MASK: 1}
    )
