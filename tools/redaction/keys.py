"""Makes up keys in the formats of fifty issuers. No key is stored, so that no scanner reports this file."""
import random
import re
import string

ALPHABETS = {"a": string.ascii_letters + string.digits, "u": string.ascii_letters + string.digits + "_-",
             "b": string.ascii_letters + string.digits + "+/", "h": "0123456789abcdef", "d": string.digits,
             "c": string.ascii_uppercase + string.digits, "t": string.ascii_uppercase + "234567",
             "l": string.ascii_letters, "w": string.ascii_lowercase + string.digits}
UUID = "{h8}-{h4}-{h4}-{h4}-{h12}"

# `{a36}` is 36 characters of alphabet `a`. Square brackets hold what is not part of the secret.
FORMATS = {
    "AWS access key id": "AKIA{t16}",
    "AWS secret key": "[AWS_SECRET_ACCESS_KEY=]{b40}",
    "Google API key": "AIzaSy{u33}",
    "Google OAuth secret": "GOCSPX-{u28}",
    "Google access token": "ya29.a0{u160}",
    "Azure storage key": "[AccountKey=]{b86}==",
    "Microsoft Entra secret": "{a3}8Q~{u34}",
    "DigitalOcean": "dop_v1_{h64}",
    "Cloudflare": "[CLOUDFLARE_API_TOKEN=]{u40}",
    "Heroku": "HRKU-AA{u58}",
    "Netlify": "nfp_{a36}",
    "GitHub classic": "ghp_{a36}",
    "GitHub fine-grained": "github_pat_11{a20}_{a59}",
    "GitHub app": "ghs_{a36}",
    "GitLab": "glpat-{u20}",
    "Atlassian": "ATATT3xFfGF0{u171}={c8}",
    "npm": "npm_{a36}",
    "PyPI": "pypi-AgEIcHlwaS5vcmc{u150}",
    "RubyGems": "rubygems_{h48}",
    "Docker Hub": "dckr_pat_{u27}",
    "OpenAI project": "sk-proj-{u74}T3BlbkFJ{u74}",
    "OpenAI older": "sk-{a20}T3BlbkFJ{a20}",
    "Anthropic": "sk-ant-api03-{u93}AA",
    "Hugging Face": "hf_{l34}",
    "Groq": "gsk_{a52}",
    "OpenRouter": "sk-or-v1-{h64}",
    "Perplexity": "pplx-{a48}",
    "Stripe secret": "sk_live_{a99}",
    "Stripe webhook": "whsec_{a32}",
    "Shopify": "shpat_{h32}",
    "Square": "EAAA{u60}",
    "Slack bot": "xoxb-{d12}-{d13}-{a24}",
    "Slack webhook": "[https://hooks.slack.com/services/]T{c10}/B{c10}/{a24}",
    "Discord bot": "MT{a24}.G{u5}.{u38}",
    "Telegram bot": "{d10}:AA{u33}",
    "Twilio": "SK{h32}",
    "SendGrid": "SG.{u22}.{u43}",
    "Mailgun": "key-{h32}",
    "Mailchimp": "{h32}-us{d2}",
    "Notion": "ntn_{d11}{a35}",
    "Linear": "lin_api_{a40}",
    "Postman": "PMAK-{h24}-{h34}",
    "Datadog": "[DD_API_KEY=]{h32}",
    "Sentry": "sntryu_{h64}",
    "Grafana": "glsa_{a32}_{h8}",
    "Databricks": "dapi{h32}",
    "Vault": "hvs.CAES{u91}",
    "Terraform": "{a14}.atlasv1.{a67}",
    "JSON web token": "eyJhbGciOi{a26}.eyJ{u90}.{u43}",
    "PEM private key": "-----BEGIN " + "PRIVATE KEY-----\nMII{b61}\n{b64}\n{b24}\n-----END PRIVATE KEY-----",
}


def fill(template: str, chance: random.Random) -> str:
    return re.sub(r"\{(\w)(\d+)\}", lambda part: "".join(chance.choices(ALPHABETS[part[1]], k=int(part[2]))), template)


def make(name: str, chance: random.Random) -> tuple[str, str]:
    """What must stand before the key, and the key."""
    before, _, key = FORMATS[name].removeprefix("[").rpartition("]")
    return before, fill(key, chance)


def token(chance: random.Random, may_be_hex: bool) -> str:
    return fill(chance.choice(["{a20}", "{a32}", "{a40}", "{a2}{u41}", *(["{h32}", "{h64}", "{w24}", UUID] * may_be_hex)]), chance)


def password(chance: random.Random) -> str:
    """Half are as a person would choose them."""
    word = chance.choice(["harbour", "Tangerine", "blueHeron", "Winter", "mossy-stone", "Quokka", "lantern"])
    return fill(chance.choice([word + "{d2}", word + "{d4}!", word + "#{d1}{l2}", "{a11}{d1}", "{a20}", "{a6}!{d1}{a4}*{a3}"]), chance)
