"""Credentials, known by the shape of the value: refused in what is written, masked in what is captured."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping

from shiftkit.base.messages import msg

MASK = "[masked]"

_HELD_BACK = 1 << 16
_LONG = 10_000
_BLANKS = ("xxxxx", "***", "...", "your_", "your-", "yourkey", "yourtoken", "redacted", "placeholder", "_here", "-here")
_SAMPLES = ("example", "changeme", "change_me", "change-me", "dummy", "yourpass")
_STOCK_PASSWORDS = ("pass", "passwd", "password", "pwd", "secret", "token", "user", "test", "admin", "root", "guest")
# `TOKEN`, `oauth2Token`, `v2`, `1st`, `b64encode`
_WORD = r"(?:[A-Z]*|[A-Z]?[a-z]+(?:\d?[A-Z][a-z]{2,})*)\d*|\d+[a-z]{1,2}|[a-z]+(?:2|32|64)[a-z]{2,}"
# A variable, a template, a pattern, a password's hash, a path, or a name that is called or indexed.
_CODE = (
    r"^(?:\$\w+|[$#%]?\{.*\}|\$?\(.*\)|%.*%|<.*>|\[.*\]|[\w.]+[(\[].*[)\]]|[~.]*/[\w./-]*|[\w.:+-]+)[\"'`,;.)]*$"
    r"|\$\{\w+[:}]|\{\w*\}|a-z|0-9|\(\?[=:]|^\$(?:2[aby]|\d|y|argon2\w+)\$|^\[masked]"
    r"|^[\w.]+\($|&#x?\w{2,4};"
)


def _is_filled_in(value: str) -> bool:
    lowered = value.lower()
    return not any(blank in lowered for blank in _BLANKS)


def _is_literal(value: str) -> bool:
    """Not a variable, a template, a call or a stand-in."""
    return (
        _is_filled_in(value)
        and not any(sample in value.lower() for sample in _SAMPLES)
        and not re.search(r"^[$<{%(\[]|\$[{(]|\{\{|^[A-Za-z_.]+\d{0,3}[(\[]", value)
    )


def _is_random(value: str) -> bool:
    """Not words joined into a name or a path."""
    if all(len(word) < 20 and re.fullmatch(_WORD, word) for word in re.split(r"[-_./:=+]", value)):
        return False
    capitals = sum(map(str.isupper, value)) / len(value)
    return any(map(str.isdigit, value)) or 0.3 < capitals < 0.8 or not re.search("(?i)[aeiou]", value)


def _is_key(value: str) -> bool:
    is_path_or_type = value.startswith(("/", "./", "../", "~/")) or "PrivateKey" in value
    return _is_literal(value) and _is_random(value) and not is_path_or_type


def _is_prefixed_key(value: str) -> bool:
    """For prefixes so short that names start with them too."""
    return _is_filled_in(value) and (_is_random(value) or bool(re.search(r"[A-Za-z0-9]{24}", value)))


def _is_password(value: str) -> bool:
    if re.fullmatch(r"[A-Za-z]*\d+\.?", value):
        return _is_literal(value) and not re.match(r"(?i)argon|pbkdf|sha\d|base\d|password\d$", value)
    return _is_key(value) or (_is_literal(value) and bool(re.search(r"[A-Za-z][!@#$%^*]+[A-Za-z]", value)))


def _is_scrambled(value: str) -> bool:
    """A generated password, which may hold any symbol and so start like code: few of its letters spell a word."""
    return not re.search(_CODE, value) and _is_filled_in(value) and _spells_little(value)


def _spells_little(value: str) -> bool:
    in_words = sum(
        len(word) for word in re.findall("[A-Z]?[a-z]{3,}|[A-Z]{3,}", value) if re.search("(?i)[aeiou]", word)
    )
    kinds = sum(bool(re.search(kind, value)) for kind in ("[a-z]", "[A-Z]", r"\d"))
    return kinds >= 2 and in_words < 0.45 * len(value) and len(set(value)) > 0.6 * min(len(value), 40)


def _is_url_password(value: str) -> bool:
    is_name = re.fullmatch(r"[A-Z_]+|x+|(?:my|db)[-_]?(?:pass|password|secret)|postgres|mysql|redis", value)
    is_port = re.match(r"\d{2,5}[?#\"',;)]", value)
    return _is_literal(value) and not (is_name or is_port) and value.lower() not in _STOCK_PASSWORDS


def _has_key_material(block: str) -> bool:
    return bool(re.search(r"[A-Za-z0-9+/]{16}", block))


class _Shape:
    """`pattern` is compiled only for text that holds one of the `hints`. Its group, if it has one, is the secret."""

    def __init__(self, kind: str, hints: str, pattern: str, is_real: Callable[[str], bool] = _is_filled_in) -> None:
        self.kind, self.hints, self.pattern, self.is_real = kind, hints.split(), pattern, is_real


def _token(kind: str, hints: str, pattern: str, is_real: Callable[[str], bool] = _is_filled_in) -> _Shape:
    # A token starts a word, or follows an escaped line end in quoted output.
    return _Shape(kind, hints, rf"(?:(?<![A-Za-z0-9])|(?<=\\[nt]))(?:{pattern})", is_real)


_IS = r"""\\?["']?[ \t]{0,9}(?:=>|:=|==?|:(?!:)|：|是|为)[ \t]{0,9}\\?["'`]?"""
_PASSWORD_HINTS = "passw passphrase pwd _pass 密码 口令"
_PASSWORD_IS = (
    rf"(?i)(?:(?:password|passwd|passphrase|pwd|(?:db|smtp|mail|redis|admin)_pass|密码|口令){_IS}|--password )"
)
_PRIVATE_KEY = (
    r"-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----"
    r"(?:(?:(?!-----)[\s\S]){0,16000}-----END [A-Z0-9 ]{0,50}-----"
    r"|(?:(?:\s|\\[rn]){0,99}(?:[A-Za-z0-9+/=]{16,}|(?:Proc-Type|DEK-Info):.{0,80}))+)"
)

# No pattern may rescan its input: a repeat is bounded, or is last, or starts only once in a run of its characters.
_SHAPES = (
    _Shape(msg("a private key"), "-----begin", _PRIVATE_KEY, _has_key_material),
    _token(msg("an age key"), "age-secret-key-", r"AGE-SECRET-KEY-1[A-Z0-9]{50,}"),
    _token(msg("an AWS access key"), "akia asia", r"A[KS]IA[A-Z0-9]{16}\b"),
    _Shape(
        msg("an AWS secret key"),
        "secret_access secretaccess",
        rf"(?i)secret_?access_?key(?:{_IS}| )([a-z0-9/+]{{40,}})",
    ),
    _token(msg("a Google API key"), "aiza", r"AIza[\w-]{30,}"),
    _token(msg("a Google OAuth credential"), "ya29. gocspx-", r"(?:ya29\.|GOCSPX-)[\w-]{20,}"),
    _Shape(msg("an Azure key"), "accountkey= sharedaccesskey=", r"(?:Account|SharedAccess)Key=([A-Za-z0-9+/=]{40,})"),
    _token(msg("an Alibaba Cloud key"), "ltai", r"LTAI[A-Za-z0-9]{12,}"),
    _token(msg("a Tencent Cloud key"), "akid", r"AKID[A-Za-z0-9]{28,}"),
    _token(msg("a Volcengine key"), "aklt", r"AKLT[\w-]{20,}"),
    _token(msg("a Baidu Cloud key"), "altak", r"(?:bce-v3/)?ALTAK[\w/-]{18,}"),
    _token(msg("a DigitalOcean token"), "_v1_", r"do[por]_v1_[a-f0-9]{40,}"),
    _token(
        msg("a GitHub token"), "ghp_ gho_ ghu_ ghs_ ghr_ github_pat_", r"gh[pousr]_[A-Za-z0-9]{30,}|github_pat_\w{40,}"
    ),
    _token(msg("a GitLab token"), "glpat- glrt- gldt- glptt-", r"gl(?:pat|rt|dt|ptt)-[\w-]{20,}"),
    _token(msg("an Atlassian token"), "atatt", r"ATATT[\w=-]{30,}"),
    _token(msg("an Anthropic key"), "sk-ant-", r"sk-ant-[\w-]{20,}", _is_prefixed_key),
    _token(msg("a model provider's key"), "sk-", r"sk-[\w-]{20,}", _is_prefixed_key),
    _token(msg("a model provider's key"), "gsk_ xai- pplx- r8_", r"(?:gsk_|xai-|pplx-|r8_)[A-Za-z0-9]{32,}"),
    _token(msg("a Hugging Face token"), "hf_", r"hf_[A-Za-z0-9]{30,}"),
    _token(msg("a Slack token"), "xox xapp-", r"(?:xox[abeprs]|xapp)-\d[A-Za-z0-9-]{10,}"),
    _Shape(msg("a Slack webhook"), "hooks.slack.com", r"hooks\.slack\.com/services/(\w{1,20}/\w{1,20}/\w{16,})"),
    _Shape(msg("a Discord webhook"), "/api/webhooks/", r"discord(?:app)?\.com/api/webhooks/\d{1,30}/([\w-]{30,})"),
    _Shape(
        msg("a Feishu or WeCom webhook"), "/v2/hook/ webhook/send", r"(?:bot/v2/hook/|webhook/send\?key=)([\w-]{30,})"
    ),
    _Shape(msg("a Telegram bot token"), ":aa", r"\d{8,10}:AA[\w-]{32,}"),
    _token(msg("a Stripe key"), "k_live_ k_test_ whsec_", r"(?:[sr]k_(?:live|test)_|whsec_)[A-Za-z0-9]{16,}"),
    _token(msg("a Shopify token"), "shpat_ shpss_ shpca_", r"shp(?:at|ss|ca)_[a-fA-F0-9]{32,}"),
    _token(msg("a Square token"), "sq0", r"sq0(?:atp|csp)-[\w-]{22,}"),
    _token(msg("a SendGrid key"), "sg.", r"SG\.[\w-]{16,40}\.[\w-]{30,}"),
    _token(msg("an npm token"), "npm_", r"npm_[A-Za-z0-9]{30,}"),
    _token(msg("a PyPI token"), "pypi-ag", r"pypi-Ag[\w-]{30,}"),
    _token(msg("a RubyGems key"), "rubygems_", r"rubygems_[a-f0-9]{40,}"),
    _token(msg("a Docker token"), "dckr_pat_", r"dckr_pat_[\w-]{20,}"),
    _token(msg("a Vault token"), "hvs. hvb.", r"hv[sb]\.[\w-]{24,}", _is_prefixed_key),
    _token(msg("a Databricks token"), "dapi", r"dapi[a-f0-9]{32,}"),
    _token(msg("a Linear key"), "lin_api_", r"lin_api_[A-Za-z0-9]{32,}"),
    _token(msg("a Notion token"), "ntn_", r"ntn_[A-Za-z0-9]{40,}"),
    _token(msg("a Grafana token"), "glsa_", r"glsa_\w{32,}"),
    _token(msg("a Supabase key"), "sbp_ sb_secret_", r"sbp_[a-f0-9]{40,}|sb_secret_[\w-]{24,}", _is_prefixed_key),
    _Shape(msg("a JSON web token"), "eyj", r"(?<![\w-])eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]{8,}"),
    _Shape(msg("a URL with a password"), "@", r"://[^\s:/@]{0,99}:([!-.0-?A-~]{3,200})@[\w\[]", _is_url_password),
    _Shape(
        msg("an Authorization header"),
        "authorization",
        rf"(?i)authorization{_IS}(?:(?:bearer|basic|token) )?([\w.~+/=-]{{12,}})",
        _is_key,
    ),
    _Shape(msg("a bearer token"), "bearer", r"(?i)bearer ([\w.~+/=-]{20,})", _is_key),
    _Shape(msg("a password"), _PASSWORD_HINTS, _PASSWORD_IS + r"([!#-%(-+\--:=?-\[\]-_a-~]{7,})", _is_password),
    # This one runs to the next space, field or parameter.
    _Shape(
        msg("a password"),
        _PASSWORD_HINTS,
        _PASSWORD_IS + r"""((?:(?!["'],|[&;,]\w{2,30}=)[!-~]){10,})""",
        _is_scrambled,
    ),
    _Shape(
        msg("a key or token"),
        "api access private app auth signing encryption token secret 密钥 令牌",
        r"(?i)(?:(?:api|access|secret|private|app|auth|signing|encryption)[-_ ]?key|secret"
        rf"|(?<!page)(?<!page_)(?<!next)(?<!next_)token|密钥|令牌){_IS}([\w.~+/=!@#$%^*-]{{16,}})",
        _is_key,
    ),
)


def _is_typed(value: str) -> bool:
    """For a place that can only hold a secret: anything but a variable, a stand-in or the name of its file."""
    return not re.fullmatch(r"""\$\w+|\$[{(].*|<.*>|\[masked].*|\*+|[~.]*/[\w.-]+/[\w./-]*""", value.strip("\"'`"))


def _is_told(value: str) -> bool:
    """After "the password is", a word is the password, unless it goes on to say something about it."""
    word = value.lower().rstrip(".,;:!?)")
    return _is_typed(value) and word not in _PREDICATES.split() and any(map(str.isalnum, word))


def _is_odd(value: str) -> bool:
    """No word, name or file: it is a long number, or has digits or symbols among its letters."""
    word = value.strip("\"'`()").rstrip(".,;:?")
    is_name = re.fullmatch(rf"(?i){_TERMS}|[\w./-]+\.[a-z]{{1,4}}(?::\d+)*|[\w.]+@[\w.]+\.[a-z]+", word)
    is_mixed = re.search(r"(?i)[a-z][_-]?\d|\d[a-z]|\w[!@#$%^&*]+\w|^\d+$", word)
    return len(word) >= 6 and bool(is_mixed) and not is_name and _is_typed(word)


_PREDICATES = (
    "a an the my our your its in on at from for to of and or but if when that this what it no not never now still too "
    "also only just being wrong right correct incorrect invalid valid empty blank missing null none true false set "
    "reset sent kept shown weak short long optional same different ok fine there here str string yes "
    "always already stored saved hashed encrypted logged required needed expired changed checked rejected accepted used"
)
_TERMS = r"(?:argon|pbkdf|sha|base|oauth|utf|aes|rsa|ed|[hr]s|python)-?\d+[a-z]{0,2}"
_PASSWORD_WORD = r"(?:password|passwd|passcode|passphrase|(?<![a-z])(?:pwd|pw)|密码|口令)"
_KEY_WORD = r"(?:key|token|secret|(?<![a-z])(?:pass|pin|auth)|credentials?|creds|密钥|秘钥|令牌)"
_ANY_PASSWORD = "passw passc passphrase pw 密码 口令"
_ANY_KEY = "key token secret pass pin auth cred 密钥 秘钥 令牌"
_VALUE = r"""("[^"\n]{1,200}"|'[^'\n]{1,200}'|`[^`\n]{1,200}`|“[^”\n]{1,200}”|「[^」\n]{1,200}」|[!-~]{1,200})"""
_SAID = r"""(?:\\?["']? {0,9}(?:=>|:=|==?|:(?!:)|：|是|为|[改设换][成为]了?)[:：]?| (?:is|was|to)\b(?: now)?:?) {0,9}"""
_SAME_COMMAND = r"\b[^;&|\n]{0,400}? "


def _flag(programs: str, flag: str) -> _Shape:
    """A short flag means a password only to some programs."""
    return _Shape("", programs, rf"\b(?:{programs.replace(' ', '|')})\w{{0,9}}{_SAME_COMMAND}{flag}{_VALUE}", _is_typed)


# Known by where they stand, whatever they look like. These would refuse too many honest notes, so they only mask.
_PLACES = (
    _Shape(
        "",
        _ANY_PASSWORD,
        rf"(?i){_PASSWORD_WORD}(?: (?:for|of|on)(?: [!-~]{{1,40}}){{1,3}}?)?{_SAID}{_VALUE}",
        _is_told,
    ),
    _Shape(
        "",
        "passphrase",
        r"(?i)passphrase(?: is|:) ((?:\w{1,20} ){2,11}\w{1,20})",
        lambda words: _is_told(words.split()[0]),
    ),
    _Shape("", _ANY_KEY, rf"(?i){_KEY_WORD}(?:{_SAID}| ){_VALUE}", _is_odd),
    _Shape(
        "",
        _ANY_KEY,
        rf"(?:[A-Z]_?(?:KEY|TOKEN|SECRET|PASS|AUTH|CREDENTIALS?)|\b(?:TOKEN|SECRET|PASS))={_VALUE}",
        _is_typed,
    ),
    _Shape(
        "",
        "pass pwd token secret key",
        rf"(?<![\w-])--?(?:[a-z]{{1,20}}-){{0,2}}"
        rf"(?:(?:store|key)?pass(?:word|wd|phrase|in|out)?|pwd|token|secret|api-?key)[= ](?!-){_VALUE}",
        _is_told,
    ),
    _Shape(
        "",
        "identified password",
        r"""(?i)(?:identified (?:with \w{1,40} )?by|password) ('[^'\n]{1,200}'|"[^"\n]{1,200}")""",
        _is_typed,
    ),
    _Shape("", "://", r"://[^\s:/@]{0,99}:([^\s/]{1,200})@[\w\[]", _is_typed),
    _Shape(
        "",
        "authorization cookie",
        r"""(?i)(?:authorization: (?:bearer|basic|token)|cookie:) ([^"'\n]{6,400})""",
        _is_typed,
    ),
    _Shape(
        "",
        "sudo passw",
        rf"\b(?:echo|printf) (?:-n )?{_VALUE} ?\|[^;&|\n]{{0,200}}(?:sudo -S|passwd|password-stdin)",
        _is_typed,
    ),
    _flag("curl http xh", r"""(?:-[a-zA-Z]{0,5}[uUa] ?|--(?:proxy-)?user[= ]|--auth[= ])["']?[^\s:]{0,99}:(?!//)"""),
    _flag("mysql mariadb 7z rar unrar", "-p"),
    _flag("mongo login", "-p ?"),
    _flag("redis-cli valkey-cli", "-a "),
    _flag("ldap", "-w ?"),
    _flag("zip unzip sqlcmd bcp ipmitool mosquitto", "-P ?"),
    _flag("ssh-keygen", "-[NP] "),
    _flag("smbclient rpcclient", r"-U ?[^\s%]{1,99}%"),
    _flag("sqlplus", r"\w{1,99}/"),
    _flag("htpasswd", r"-\w{0,5}b\w{0,5} \S{1,200} \S{1,99} "),
    _Shape("", "sshpass", rf"sshpass -p ?{_VALUE}", _is_typed),
)
# How far from the word "password" an odd word is taken for one.
_NEAR = 48


def _found(text: str, shapes: tuple[_Shape, ...] = _SHAPES) -> Iterator[tuple[str, tuple[int, int]]]:
    """The kind and place of each credential, the most specific shapes first."""
    lowered = text.lower()
    words = lowered if len(text) < _LONG else " ".join(set(lowered.split()))
    for shape in (shape for shape in shapes if any(map(words.__contains__, shape.hints))):
        is_whole = len(text) < _LONG or len(lowered) != len(text) or shape.pattern == _PRIVATE_KEY
        pattern = re.compile(shape.pattern, re.ASCII)
        for span in [(0, len(text))] if is_whole else _hinted_lines(lowered, shape):
            for match in pattern.finditer(text, *span):
                group = match.lastindex or 0
                if shape.is_real(match[group][:500]):
                    yield shape.kind, match.span(group)


def _hinted_lines(lowered: str, shape: _Shape) -> list[tuple[int, int]]:
    """Only a private key runs over more than one line."""
    spans = set()
    for hint in shape.hints:
        end = 0
        while (at := lowered.find(hint, end)) >= 0:
            end = lowered.find("\n", at) + 1 or len(lowered)
            spans.add((lowered.rfind("\n", 0, at) + 1, end))
    return sorted(spans)


def find_credential(text: str) -> str | None:
    """The kind of credential that `text` holds, such as "a GitHub token"; never its value."""
    return next((kind for kind, _ in _found(text)), None)


def mask(text: str) -> str:
    """`text` with each credential replaced by a mark."""
    return _masked(text, (place for _, place in _found(text)))


def mask_unread(text: str) -> str:
    """For what nobody reads before it is stored: whatever may be a password goes too. A commit id keeps its start."""
    text = _masked(text, (place for _, place in _found(text, _SHAPES + _PLACES)))
    if any(map(text.lower().__contains__, _ANY_PASSWORD.split())):
        said = [found.span() for found in re.finditer(_PASSWORD_WORD, text, re.IGNORECASE)]
        odd = (word.span() for word in re.finditer("[!-~]{6,}", text) if _is_odd(word[0]) and MASK not in word[0])
        text = _masked(
            text, (at for at in odd if any(a - _NEAR < at[1] <= a or b <= at[0] < b + _NEAR for a, b in said))
        )
    return re.sub("[A-Za-z0-9+]{8,}", _unless_generated, text) if any(map(str.isdigit, text)) else text


def _unless_generated(found: re.Match[str]) -> str:
    word = found[0]
    if not (any(map(str.isdigit, word)) and any(map(str.isalpha, word))):
        return word
    if len(word) == 40 and not word.strip("0123456789abcdef"):
        return word[:7]
    return MASK if len(word) >= 24 or (word not in (word.lower(), word.upper()) and _spells_little(word)) else word


def _masked(text: str, places: Iterable[tuple[int, int]]) -> str:
    pieces: list[str] = []
    position = 0
    for start, end in sorted(places):
        if start >= position:
            pieces += (text[position:start], MASK)
        position = max(position, end)
    return "".join(pieces) + text[position:]


def maskable_length(text: str) -> int:
    """How much of a stream can be masked now, without cutting a credential whose end is still to come."""
    floor = max(0, len(text) - _HELD_BACK)
    end = text.rfind("\n", floor) + 1
    if not end and floor:
        end = max(text.rfind(gap, 0, floor) for gap in "\n\r ,") + 1 or floor
    begin = text.rfind("-----BEGIN ", floor, end)
    return begin if begin >= 0 and text.find("-----END ", begin, end) < 0 else end


def refuse_credentials(value: object) -> None:
    """Raise `BadInput` if any text in `value`, however nested, holds a credential."""
    # The tool hook masks, and has no time for what the errors import.
    from shiftkit.base.errors import BadInput

    waiting = [value]
    while waiting:
        entry = waiting.pop()
        if isinstance(entry, Mapping):
            waiting += (*entry.keys(), *entry.values())
        elif isinstance(entry, list | tuple | set | frozenset):
            waiting += entry
        elif isinstance(entry, str) and (kind := find_credential(entry)):
            message = msg(
                "the text holds what looks like {kind}, so nothing was written;"
                " say where it is kept (such as $API_KEY), not its value",
                kind=kind,
            )
            raise BadInput(message, code="credential")
