// Passes OpenCode's events to `shiftkit hook`, and its answers to the model.
// Does nothing where shiftkit is not installed.
import { spawnSync } from "node:child_process";

// The project and the home folder may both hold this file. The first to be
// loaded does the work.
function isFirst(directory) {
  const owners = (globalThis.shiftkitPlugins ??= {});
  const file = import.meta.url.split("?")[0];
  return (owners[directory] ??= file) === file;
}

class Chats {
  known = new Map();

  constructor(directory, parentOf) {
    this.directory = directory;
    this.parentOf = parentOf;
  }

  // A subagent has a session of its own, but works for the one that started it.
  async get(id) {
    if (!this.known.has(id)) {
      const parent = await this.parentOf(id).catch(() => null);
      const who = parent
        ? { session_id: (await this.get(parent)).who.session_id, agent_id: id }
        : { session_id: id };
      if (!this.known.has(id)) this.known.set(id, { who });
    }
    return this.known.get(id);
  }

  // Synchronous, since `opencode run` does not wait for its last events.
  hook(chat, name, fields) {
    const cwd = this.directory;
    const event = { hook_event_name: name, cwd, ...chat.who, ...fields };
    try {
      const { stdout } = spawnSync("shiftkit", ["hook", "--shell=opencode"], {
        input: JSON.stringify(event),
        cwd,
        timeout: 20000,
        windowsHide: true,
      });
      const answer = JSON.parse(stdout);
      return (
        answer.systemMessage ?? answer.hookSpecificOutput.additionalContext
      );
    } catch {
      return "";
    }
  }

  async request(id, prompt) {
    const chat = await this.get(id);
    const start = chat.who.agent_id ? "SubagentStart" : "SessionStart";
    chat.briefing ??= this.hook(chat, start, { source: "startup" });
    if (chat.who.agent_id) return;
    chat.note = this.hook(chat, "UserPromptSubmit", { prompt });
    chat.working = true;
    chat.lastMessage = "";
  }

  context(id) {
    const chat = this.known.get(id);
    return [chat?.briefing, chat?.note].filter(Boolean).join("\n\n");
  }

  async tool(id, tool_name, tool_input, output, exit_code) {
    const isCommand = tool_input?.command !== undefined;
    const tool_response = isCommand ? { output, exit_code } : {};
    const call = { tool_name, tool_input, tool_response };
    return this.hook(await this.get(id), "PostToolUse", call);
  }

  said(id, text) {
    if (this.known.has(id)) this.known.get(id).lastMessage = text;
  }

  compacted(id) {
    const chat = this.known.get(id);
    if (!chat || chat.who.agent_id) return;
    chat.briefing = this.hook(chat, "SessionStart", { source: "compact" });
  }

  // Gives the reminder for the user, if there is one.
  ended(id, name) {
    const chat = this.known.get(id);
    if (!chat?.working) return "";
    chat.working = false;
    return this.hook(chat, name, { last_assistant_message: chat.lastMessage });
  }
}

// OpenCode 1.
async function server({ client, directory }) {
  if (!isFirst(directory)) return {};
  const chats = new Chats(
    directory,
    async (id) => (await client.session.get({ path: { id } })).data?.parentID,
  );
  return {
    "chat.message": ({ sessionID }, { parts }) => {
      const typed = parts.filter((p) => p.type === "text" && !p.synthetic);
      return chats.request(sessionID, typed.map((p) => p.text).join("\n"));
    },
    "experimental.chat.system.transform": async ({ sessionID }, { system }) => {
      const text = chats.context(sessionID);
      // Some providers take only one system message.
      if (text) system.push([system.pop(), text].filter(Boolean).join("\n\n"));
    },
    "shell.env": async ({ sessionID }, { env }) => {
      if (!sessionID) return;
      env.OPENCODE_SESSION_ID = (await chats.get(sessionID)).who.session_id;
    },
    "tool.execute.after": async ({ tool, args, sessionID }, result) => {
      if (typeof result?.output !== "string") return;
      const { output, metadata } = result;
      const note = await chats.tool(
        sessionID,
        tool,
        args,
        output,
        metadata?.exit,
      );
      if (note) result.output += `\n\n${note}`;
    },
    "experimental.text.complete": async ({ sessionID }, { text }) =>
      chats.said(sessionID, text),
    event: async ({ event: { type, properties } }) => {
      const id = properties?.sessionID;
      if (type === "session.compacted") chats.compacted(id);
      // A full context is reported as an error, but the turn goes on.
      if (
        type === "session.error" &&
        properties.error?.name !== "ContextOverflowError"
      )
        chats.ended(id, "StopFailure");
      const message = type === "session.idle" && chats.ended(id, "Stop");
      if (!message) return;
      const body = { message, variant: "info" };
      await client.tui.showToast({ body }).catch(() => {});
    },
  };
}

// OpenCode 2.
async function setup({ location, session, shell, tool, event }) {
  if (!isFirst(location.directory)) return;
  const chats = new Chats(
    location.directory,
    async (sessionID) => (await session.get({ sessionID })).parentID,
  );
  await session.hook("prompt", ({ sessionID, prompt }) =>
    chats.request(sessionID, prompt.text),
  );
  await session.hook("context", ({ sessionID, system }) => {
    const text = chats.context(sessionID);
    if (text) system.push({ type: "text", text });
  });
  await shell.hook("create.before", async ({ env }) => {
    const id = env.OPENCODE_SESSION_ID;
    if (id) env.OPENCODE_SESSION_ID = (await chats.get(id)).who.session_id;
  });
  await tool.hook("execute.after", async (call) => {
    if (call.status !== "completed") return;
    const { content = [], metadata } = call.result;
    const parts =
      typeof content === "string" ? [{ type: "text", text: content }] : content;
    const output = parts.map((part) => part.text ?? "").join("\n");
    const text = await chats.tool(
      call.sessionID,
      call.tool,
      call.input,
      output,
      metadata?.exit,
    );
    if (!text) return;
    call.result = {
      ...call.result,
      content: [...parts, { type: "text", text }],
    };
  });

  const endings = {
    "session.execution.succeeded": "Stop",
    "session.execution.failed": "StopFailure",
    "session.execution.interrupted": "StopFailure",
  };
  const listening = new AbortController();
  async function listen() {
    const events = event.subscribe({ signal: listening.signal });
    for await (const { type, data } of events) {
      if (type === "session.text.ended") chats.said(data.sessionID, data.text);
      if (type === "session.compaction.ended") chats.compacted(data.sessionID);
      if (type in endings) chats.ended(data.sessionID, endings[type]);
    }
  }
  listen().catch(() => {});
  return () => listening.abort();
}

export default { id: "shiftkit", server, setup };
