"""Masking changes just the texts that would be refused, and a token is masked whatever stands around it."""

from shiftkit.base.secrets import find_credential, mask, maskable_length

_RANDOM = "q7Zk2Lm9" * 5
_TOKEN = "ghp" + "_" + "W3nB8vTc" * 5
SEEDS = [
    f"password={_RANDOM[:9]}! api_key: '{_RANDOM}' 密码：{_RANDOM[:12]}",
    f"Authorization: Bearer {_RANDOM} postgres://ana:{_RANDOM[:8]}@db/shop",
    "-----BEGIN " + f"PRIVATE KEY-----\n{_RANDOM}\n-----END " + "PRIVATE KEY-----",
    f"sk-{_RANDOM} eyJ{_RANDOM}.{_RANDOM}.{_RANDOM} API_KEY=$API_KEY",
]


def check(data: bytes) -> None:
    text = data.decode(errors="surrogateescape")
    assert (mask(text) != text) == (find_credential(text) is not None)
    assert 0 <= maskable_length(text) <= len(text)
    middle = len(text) // 2
    assert _TOKEN not in mask(f"{text[:middle]} {_TOKEN} {text[middle:]}"), "a token was left"
