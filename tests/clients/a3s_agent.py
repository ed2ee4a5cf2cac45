"""Usage: a3s_agent.py BINARY MODEL_URL PROMPT"""

import sys
from pathlib import Path

from a3s_code import Agent, PermissionPolicy, SessionOptions
from wasmhook import register_a3s

binary, url, prompt = sys.argv[1:]
settings = Path.home() / "agent.acl"
settings.write_text(f"""
default_model = "openai/mock"
providers "openai" {{
  api_key = "dummy"
  base_url = "{url}"
  models "mock" {{
    tool_call = true
  }}
}}
""")
options = SessionOptions()
options.permission_policy = PermissionPolicy(default_decision="allow")
options.planning_mode = "disabled"
session = Agent.create(str(settings)).session(str(Path.cwd()), options)
register_a3s(session, binary=binary)
print(session.send(prompt).text)
