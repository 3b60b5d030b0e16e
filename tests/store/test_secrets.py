import random
import string
import subprocess
import sys

import pytest

from shiftkit.base.errors import BadInput
from shiftkit.base.secrets import MASK, find_credential, mask, mask_unread, maskable_length, refuse_credentials

HEX, UPPER = "0123456789abcdef", string.ascii_uppercase + "234567"


def made_up(length, alphabet=string.ascii_letters + string.digits):
    return "".join(random.Random(length).choices(alphabet, k=length))


def armour(edge):
    return f"-----{edge} RSA PRIVATE " + "KEY-----"


PRIVATE_KEY = "\n".join([armour("BEGIN"), made_up(64), made_up(63), "Qw==", armour("END")])
PREFIXED = {
    "ghp_": 36,
    "ghs_": 36,
    "github_pat_": 82,
    "glpat-": 20,
    "ATATT": 60,
    "AIza": 35,
    "ya29.": 60,
    "GOCSPX-": 28,
    "LTAI": 20,
    "AKID": 32,
    "AKLT": 43,
    "bce-v3/ALTAK-": 40,
    "sk-": 48,
    "sk-proj-": 90,
    "sk-ant-api03-": 93,
    "gsk_": 52,
    "xai-": 80,
    "hf_": 34,
    "xoxb-1234567890-": 24,
    "sk_live_": 24,
    "whsec_": 32,
    "npm_": 36,
    "pypi-Ag": 70,
    "dckr_pat_": 27,
    "hvs.": 40,
    "lin_api_": 40,
    "ntn_": 46,
    "glsa_": 41,
    "sq0atp-": 22,
    "123456789:AA": 33,
    "AccountKey=": 86,
    "aws_secret_access_key = ": 40,
    "Authorization: Basic ": 28,
    "Bearer ": 40,
    "password=": 14,
    '"api_key": "': 32,
    "client_secret: ": 30,
    "_authToken=": 36,
    "密码：": 12,
    "密钥是": 32,
    "--password ": 12,
    "DB_PASS=": 16,
    "https://hooks.slack.com/services/T01/B02/": 24,
    "https://discord.com/api/webhooks/12345/": 68,
    "https://open.feishu.cn/open-apis/bot/v2/hook/": 36,
}
CREDENTIALS = [
    *((prefix, made_up(length), "") for prefix, length in PREFIXED.items()),
    *(
        (prefix, made_up(size, HEX), "")
        for prefix, size in {"dop_v1_": 64, "shpat_": 32, "dapi": 32, "sk-": 32}.items()
    ),
    *(("rubygems_", made_up(48, HEX), ""), ("sbp_", made_up(40, HEX), ""), ("API_KEY=", made_up(32, HEX), "")),
    *(("AKIA", made_up(16, UPPER), ""), ("AGE-SECRET-KEY-1", made_up(58, UPPER), "")),
    *(("SG.", f"{made_up(22)}.{made_up(43)}", ""), ("eyJ", f"{made_up(17)}.eyJ{made_up(40)}.{made_up(43)}", "")),
    *(("postgres://shop:", made_up(9), "@db.invalid/shop"), ("redis://:", "marmalade", "@cache.invalid")),
    *(("password: ", "Winter" + "2031", ""), ("PASSWORD='", "Tr0ub" + "4dor!x", "'"), ("", PRIVATE_KEY, "")),
    *(("", PRIVATE_KEY.replace("\n", "\\n"), ""), (armour("BEGIN") + "\n", made_up(64), "")),
]
ORDINARY = f"""\
Fixed in {made_up(40, HEX)}
sha256: {made_up(64, HEX)}
image@sha256:{made_up(64, HEX)}
"integrity": "sha512-{made_up(86)}=="
cache key: {made_up(32, HEX)}
idempotency_key=3f2b8c1e-9a4d-4e7b-b1c6-0d5e8f7a2c94
Request 3f2b8c1e-9a4d-4e7b-b1c6-0d5e8f7a2c94 failed
next_page_token={made_up(30)}
ssh-ed25519 {made_up(68)} deploy
Corrects f-7d2kq9x4mb, see handoffs/2026-03-02-claude-r-k3x9m2q7ae.md
the token expires hourly
Rotate the secret before Friday
API_KEY=$API_KEY
API_KEY=${{SHOP_API_KEY_2026_PRIMARY}}
password=$(pass show db/prod1)
password=%DB_PASSWORD2%
token: ${{{{ secrets.GITHUB_TOKEN }}}}
api_key: <paste-it-from-1password>
api_key = "your-api-key-goes-here-123"
api_key = os.environ["S3_API_KEY"]
token = process.env.S3_UPLOAD_TOKEN
token = settings.oauth2AccessToken
token = base64.b64encode(raw)
password = sha256(salt + typed)
password = request.form.password2
password: required
password: REQUIRED!
password: argon2id
password: ********
password=changeme123
password_file=/run/secrets/db1
secret: billing-db-credentials-v2
secret: projects/4711/secrets/gateway
private_key: ~/.ssh/id_ed25519_deploy
private_key: Ed25519PrivateKey
PWD=/srv/app2/releases/9f3k2
max_tokens=4096
first_pass: 2026-03-02T10:31:07Z
tests/test_login.py::test_password::test_utf8x2 PASSED
postgres://user:${{PASS}}@host
postgres://user:password@localhost/shop
postgres://postgres:postgres@localhost:5432/test
https://x-access-token:$TOKEN@forge.invalid/shop.git
mysql://app:<password>@db
amqp://USER:PASSWORD@broker
ssh://git@forge.invalid:2222/shop.git
http://localhost:3000?mail=ann@shop.invalid
Authorization: Bearer $TOKEN
Authorization: Bearer YOUR_ACCESS_TOKEN_123
Authorization: role-based-access-control
Bearer authentication/authorization is next
sk-learn is too slow here
Branch sk-learn-pipeline-v2-experiments
task-{made_up(32, HEX)} is stuck
disk-usage-report-2026-03-02-final
Keys start with sk-ant- or ghp_
ghp_{"x" * 36}
sk-ant-api03-your-key-goes-here
sk_live_... is for production only
npm_config_registry and npm_package_version are set by npm
hf_hub_download retries by itself
xoxb-style tokens belong to bots
The Asia region needs its own AKIA key
The file must start with {armour("BEGIN")} on a line of its own
令牌每小时过期，密码是用户自己设置的
密钥：见运维手册第3章
密码为bcrypt哈希，token是JWT格式""".splitlines()


@pytest.mark.parametrize("frame", ["{}", "use {} for staging", "线上用的是{}不要外传"])
def test_credentials_are_found_and_masked(frame):
    for before, secret, after in CREDENTIALS:
        text = frame.format(before + secret + after)
        masked = mask(text)
        assert find_credential(text), before
        assert secret[-8:] not in masked and MASK in masked, before
        assert masked.endswith(frame.partition("{}")[2]), before
        assert find_credential(masked) is None, before


def test_ordinary_sentences_pass():
    assert [line for line in ORDINARY if find_credential(line) or mask(line) != line] == []


TYPED = """The staging password is {}. Try it
the password for the admin user is {}
change my password to {}
pw: {}
{{"password": "{}"}}
passphrase is {} horse battery
curl -s -u bob:{} localhost
curl --user 'bob:{}' localhost
http -a bob:{} localhost
mysql -uroot -p{} shop
mysqldump -h db -p'{} too' shop
sshpass -p {} ssh -p 22 host
docker login -u bob -p {}
echo {} | sudo -S make install
redis-cli -h cache -a {} ping
unzip -P {} a.zip
ldapsearch -D cn=admin -w {}
smbclient //host/share -U bob%{}
sqlplus scott/{}@orcl
htpasswd -bc users bob {}
keytool -list -storepass {}
deploy --db-password={} --fast
export STRIPE_KEY={}
PGPASSWORD={} psql
DB_PASS="{}" make
psql postgres://bob:{}@db/shop
CREATE USER bob IDENTIFIED BY '{}'
数据库密码是{}，别外传
把密码改成 {} 再试
口令：“{}”""".splitlines()
TYPED_IF_ODD = """log in as bob with password {}
use {} as the password
the api key is {}
curl -H 'X-Api-Key: {}' localhost
curl -H 'Cookie: sid={}' localhost
账号 admin 密码 {}
密码我昨天换了，现在用{}
密钥是{}""".splitlines()
REQUESTS = """The password is wrong, so fix the password reset in auth2.py:120
The password is stored in the vault, hashed with argon2id
the token is expired and the key is missing
mysql -u root -p shop -P 3306
ssh -p 2222 host; mkdir -p build; git push -u origin main:main; docker run -u 1000:1000 -p 80:80 app
curl -u bob:$PASSWORD localhost:8080 && export API_KEY=$(cat key) TLS_KEY=/etc/ssl/site.key
docker login --password-stdin
sorted(rows, key=len) in S3Client and Base64Encoder, since 3e2717c9
密码是用户自己设置的，修改密码页面要加校验""".splitlines()


@pytest.mark.parametrize("secret", ["sunshine", "hunter22", "Tr0ub4dor&3", "48151623"])
def test_what_nobody_reads_loses_a_password_of_any_shape(secret):
    lines = [line.format(secret) for line in TYPED + ([] if secret.isalpha() else TYPED_IF_ODD)]
    masked = list(map(mask_unread, lines))
    assert [line for line in masked if secret[-5:] in line or secret[:5] in line] == []
    assert list(map(mask_unread, masked)) == masked


def test_what_nobody_reads_keeps_its_sense():
    assert list(map(mask_unread, REQUESTS)) == REQUESTS
    assert mask_unread("I tried Zq8vLm2Xa1 on " + "3e2717c9" * 5) == f"I tried {MASK} on 3e2717c"
    assert mask_unread("sshpass -p x ssh -p 22 host") == f"sshpass -p {MASK} ssh -p 22 host"


def test_a_refusal_names_the_kind_and_not_the_value():
    with pytest.raises(BadInput, match="a GitHub token") as refusal:
        refuse_credentials({"facts": [1, None, {"text": ("fine", "ghp_" + made_up(36))}]})
    assert refusal.value.code == "credential"
    assert made_up(36) not in refusal.value.message


@pytest.mark.parametrize("step", [1, 7, 100])
def test_a_stream_is_masked_wherever_it_is_cut(step):
    text = f"one\n{PRIVATE_KEY}\ntwo ghp_{made_up(36)}\nthree"
    masked = pending = ""
    for start in range(0, len(text), step):
        pending += text[start : start + step]
        ready = maskable_length(pending)
        masked, pending = masked + mask(pending[:ready]), pending[ready:]
    assert masked + pending == f"one\n{MASK}\ntwo {MASK}\nthree"


@pytest.mark.parametrize("piece", ["eyJ", "eyJ-", "sk-", "://a:", "token=", "password ", "SG.", "1", armour("BEGIN")])
def test_long_repetitive_output_is_scanned_to_its_end(piece):
    text = piece * (300_000 // len(piece)) + " @ :aa ghp_" + made_up(36)
    assert mask(text).endswith(f" @ :aa {MASK}")


def test_ordinary_text_compiles_no_pattern():
    script = (
        "import re; from shiftkit.base.secrets import mask; re.finditer = None; print(mask('Retry on 429 in app.py'))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "Retry on 429 in app.py\n"
