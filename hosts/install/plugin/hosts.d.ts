// The parts of each host's API that the adapters use. The hosts are not dependencies, so their types are restated.
import type { Model, Result, Usage } from "./messages.js";

type Handlers<Events, Context> = <Name extends keyof Events>(
  name: Name,
  handler: (event: Events[Name], ctx: Context) => unknown,
  options?: { timeoutMs: number },
) => void;

type PiModel = Model & { provider: string; api: string };

export interface PiPrompt {
  prompt?: string;
  images?: unknown[];
  systemPromptOptions?: { skills?: { name: string; description: string; disableModelInvocation?: boolean }[] };
}

/** A reply of the model's, or a tool's result. Of any other message, only the role is read. */
export interface PiMessage {
  role: string;
  timestamp: number;
  content: { type: string; text?: string; thinking?: string; id?: string; name?: string; arguments?: { path?: string } }[];
  toolCallId?: string;
  isError?: boolean;
  details?: unknown;
}

export interface PiContext {
  cwd: string;
  hasUI: boolean;
  signal?: AbortSignal;
  model?: PiModel;
  scopedModels?: { model: PiModel }[];
  modelRegistry: { getAvailable(): PiModel[] };
  sessionManager: {
    getSessionId(): string;
    getSessionFile(): string | undefined;
    getHeader(): { parentSession?: string } | null;
    getBranch(): { type: string; customType?: string; message?: PiMessage; data?: PiMessage[] }[];
  };
  getContextUsage(): { tokens: number | null } | undefined;
  ui: {
    notify(message: string, level: "warning"): void;
    select(title: string, choices: string[], options: { timeout?: number; signal?: AbortSignal }): Promise<string | undefined>;
  };
}

interface PiEvents {
  input: { text: string; source: string };
  message_end: { message: { role: string; content?: string | Result["content"] } };
  before_agent_start: PiPrompt;
  tool_call: { toolCallId: string; toolName: string; input: unknown };
  tool_result: Result & { toolCallId: string; isError: boolean; structuredContent?: unknown };
  agent_end: { messages: { role: string; model?: string; usage?: Usage; durationMs?: number }[] };
  context: { messages: PiMessage[] };
  session_before_compact: { preparation: { messagesToSummarize: PiMessage[]; turnPrefixMessages: PiMessage[] } };
  session_compact: unknown;
  session_shutdown: { reason: string };
}

export interface Pi {
  on: Handlers<PiEvents, PiContext>;
  events?: {
    emit(channel: string, data: unknown): void;
    on(channel: string, handler: (data: { copy: string; taken: boolean }) => void): void;
  };
  setModel(model: PiModel): Promise<boolean>;
  getActiveTools(): string[];
  getAllTools(): { name: string; description: string; exposure?: string }[];
  setActiveTools(names: string[]): void;
  appendEntry(type: string, data: unknown): void;
}

export interface OpenClawContext {
  agentId?: string;
  sessionKey?: string;
  requesterSessionKey?: string;
  sessionId?: string;
  runId?: string;
  workspaceDir?: string;
  modelId?: string;
  trigger?: string;
  inputProvenance?: { kind: string };
}

interface OpenClawEvents {
  before_model_resolve: { prompt: string; attachments?: { kind: string }[] };
  before_prompt_build: { prompt: string; currentUserMessage?: string };
  before_tool_call: { toolName: string; toolKind?: string; toolCallId?: string; params: Record<string, unknown> };
  after_tool_call: { toolCallId?: string; result?: Result; error?: string };
  agent_end: { durationMs?: number };
  llm_output: { model: string; usage?: Usage };
  subagent_spawned: { childSessionKey: string; agentId: string };
  after_compaction: unknown;
  session_end: { reason: string };
}

interface OpenClawAgent {
  modelPolicy?: { allow?: string[] };
  models?: Record<string, { alias?: string }>;
}

export interface OpenClaw {
  on: Handlers<OpenClawEvents, OpenClawContext>;
  registerAgentToolResultMiddleware(
    middleware: (event: { toolCallId: string; result: Result; isError: boolean }, ctx: OpenClawContext) => unknown,
    options: { runtimes: string[] },
  ): void;
  config: {
    models?: { providers?: Record<string, { models?: Model[] }> };
    agents?: { defaults?: OpenClawAgent; entries?: Record<string, OpenClawAgent> };
  };
  runtime?: {
    agent?: {
      resolveAgentWorkspaceDir?(config: unknown, agentId?: string): string;
      session?: {
        getSessionEntry(key: { agentId?: string; sessionKey: string }): { spawnedBy?: string; forkSource?: { sessionKey: string } } | undefined;
      };
    };
  };
  logger: { warn(message: string): void };
}

export interface ClaudeEngine {
  session: {
    id(): Promise<string>;
    cwd(): Promise<string>;
    model(): Promise<string>;
    usage(): Promise<{ cost?: { usd: number }; context?: { tokens?: number } }>;
  };
  fs: { read(path: string): Promise<string> };
  http: {
    fetch(
      url: string,
      init: { socketPath: string; method: string; headers: Record<string, string>; body: string; timeoutMs: number },
    ): Promise<{ ok: boolean; text: string }>;
  };
  process: { run(argv: string[], options: { stdin: string; timeoutMs: number }): Promise<{ stdout: string }> };
  ui: { log(text: string): void };
}

interface ClaudeUsage {
  model: string;
  input_tokens: number;
  output_tokens: number;
  cache_read_input_tokens: number;
  cache_creation_input_tokens: number;
}

type ClaudeHook<Event, Next = unknown> = ($: ClaudeEngine, event: Event, next: (event: Event) => Next) => unknown;

export interface ClaudeOn {
  (name: "turn.start", hook: ClaudeHook<{ turnId: string; text: string; agentId?: string }>): void;
  (name: "turn.step", hook: ClaudeHook<{ turnId: string; model: string }, AsyncGenerator>): void;
  (name: "turn.complete", hook: ClaudeHook<{ turnId: string; durationMs: number; usage?: ClaudeUsage }>): void;
  (name: "tool.run", matcher: { tool: string }, hook: ClaudeHook<{ tool_use_id: string }, Promise<{ isError?: true; text?: string }>>): void;
}

export interface OpenCodeSession {
  id: string;
  parentID?: string;
  time: { created: number; updated: number };
}

export interface OpenCodeMessage {
  id: string;
  sessionID: string;
  time: { created: number; completed?: number };
  modelID: string;
  cost: number;
  tokens: { input: number; output: number; reasoning: number; cache: { read: number; write: number } };
}

export interface OpenCodePart {
  type: string;
  id: string;
  sessionID: string;
  text?: string;
  synthetic?: boolean;
  ignored?: boolean;
  mime?: string;
  callID?: string;
  state?: { status: string; error?: string; metadata?: { interrupted?: boolean } };
}

interface OpenCodeModel {
  id: string;
  cost: { input: number; output: number; cache: { read: number; write: number } };
  limit: { context: number };
  capabilities: { toolcall: boolean; input: { image: boolean } };
}

type Endpoint<Data> = (request: { path?: { id: string }; throwOnError: true }) => Promise<{ data: Data }>;

export interface OpenCode {
  directory: string;
  client: {
    session: { get: Endpoint<OpenCodeSession>; list: Endpoint<OpenCodeSession[]>; messages: Endpoint<{ info: OpenCodeMessage }[]> };
    config: { providers: Endpoint<{ providers: { id: string; models: Record<string, OpenCodeModel> }[] }> };
    tui: { showToast(request: { body: { message: string; variant: "warning" } }): Promise<unknown> };
  };
}

type OpenCodeCall = { sessionID: string; callID: string; tool: string };

export interface OpenCodeHooks {
  config?(config: { mcp?: Record<string, unknown> }): Promise<void>;
  event?(input: { event: { type: string; properties: { sessionID: string; info?: OpenCodeMessage; part?: OpenCodePart } } }): Promise<void>;
  dispose?(): Promise<void>;
  "command.execute.before"?(input: { sessionID: string; command: string; arguments: string }): Promise<void>;
  "chat.message"?(
    input: { sessionID: string },
    output: { message: { id: string; model: { providerID: string; modelID: string } }; parts: OpenCodePart[] },
  ): Promise<void>;
  "tool.execute.before"?(call: OpenCodeCall, output: { args: unknown }): Promise<void>;
  "tool.execute.after"?(
    call: OpenCodeCall,
    output?: { output?: string; metadata?: { exit?: number | null }; isError?: boolean; content?: { type: string; text?: string; resource?: { text?: string } }[] },
  ): Promise<void>;
  "experimental.chat.messages.transform"?(input: unknown, output: { messages: { parts: OpenCodePart[] }[] }): Promise<void>;
}
