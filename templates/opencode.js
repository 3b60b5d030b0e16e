// Passes OpenCode's events to `shiftkit hook`, and its answers to the model. Does nothing where shiftkit is not installed.
import { spawnSync } from "node:child_process"

export const Shiftkit = async ({ client, directory }) => {
  // The project and the home folder may both hold this file. The first to be loaded does the work.
  const owners = (globalThis.shiftkitPlugins ??= {})
  if ((owners[directory] ??= import.meta.url) !== import.meta.url) return {}

  const sessions = new Map()

  // A subagent has a session of its own, but works for the conversation that started it.
  async function session(id) {
    if (!sessions.has(id)) {
      const parent = (await client.session.get({ path: { id } }).catch(() => null))?.data?.parentID
      const who = parent ? { session_id: (await session(parent)).who.session_id, agent_id: id } : { session_id: id }
      if (!sessions.has(id)) sessions.set(id, { who })
    }
    return sessions.get(id)
  }

  // Synchronous, since `opencode run` does not wait for its last events.
  function hook(state, name, fields) {
    const input = JSON.stringify({ hook_event_name: name, cwd: directory, ...state.who, ...fields })
    try {
      const options = { input, cwd: directory, encoding: "utf8", timeout: 20000, windowsHide: true }
      const answer = JSON.parse(spawnSync("shiftkit", ["hook", "--shell", "opencode"], options).stdout)
      return { note: answer.hookSpecificOutput?.additionalContext, reminder: answer.systemMessage }
    } catch {
      return {}
    }
  }

  function start(state, source) {
    state.briefing = hook(state, "SessionStart", { source }).note ?? ""
  }

  return {
    "chat.message": async ({ sessionID }, { parts }) => {
      const state = await session(sessionID)
      if (state.who.agent_id) return
      if (state.briefing === undefined) start(state, "startup")
      const typed = parts.filter((part) => part.type === "text" && !part.synthetic)
      state.note = hook(state, "UserPromptSubmit", { prompt: typed.map((part) => part.text).join("\n") }).note
      state.working = true
      state.lastMessage = ""
    },

    "experimental.chat.system.transform": async ({ sessionID }, { system }) => {
      const state = sessions.get(sessionID)
      const text = [state?.briefing, state?.note].filter(Boolean).join("\n\n")
      // Some providers take only one system message.
      if (text) system.push([system.pop(), text].filter(Boolean).join("\n\n"))
    },

    "shell.env": async ({ sessionID }, { env }) => {
      if (sessionID) env.OPENCODE_SESSION_ID = (await session(sessionID)).who.session_id
    },

    "tool.execute.after": async ({ tool, args, sessionID }, result) => {
      if (typeof result?.output !== "string") return
      const response = tool === "bash" ? { output: result.output, exit_code: result.metadata?.exit } : {}
      const call = { tool_name: tool, tool_input: args, tool_response: response }
      const { note } = hook(await session(sessionID), "PostToolUse", call)
      if (note) result.output += `\n\n${note}`
    },

    "experimental.text.complete": async ({ sessionID }, { text }) => {
      if (sessions.has(sessionID)) sessions.get(sessionID).lastMessage = text
    },

    event: async ({ event }) => {
      const state = sessions.get(event.properties?.sessionID)
      if (!state || state.who.agent_id) return
      if (event.type === "session.compacted") start(state, "compact")
      // A full context is reported as an error, but the turn goes on after a compaction.
      const failed = event.type === "session.error" && event.properties.error?.name !== "ContextOverflowError"
      if (!state.working || !(failed || event.type === "session.idle")) return
      state.working = false
      const { reminder } = hook(state, failed ? "StopFailure" : "Stop", { last_assistant_message: state.lastMessage })
      if (reminder) await client.tui.showToast({ body: { message: reminder, variant: "info" } }).catch(() => {})
    },
  }
}
