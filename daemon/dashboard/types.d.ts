// What the daemon sends. The Go types of the same names say what each field means.

export type Setting = number | string | boolean;
export type YesNo = { yes: number; no: number };
export type Placed = { name: string; place: string };
export type Defined = Placed & { doc?: string; shipped: boolean };

export interface Entry {
  seq: number; time: string; type: string; session: string; id?: string; shadow?: boolean;
  name?: string; summary: string; verdict?: string; cause?: string; rule?: string;
}
export interface Row extends Entry {
  text: string; file?: boolean; project?: string; answer?: string; saved?: { name: string; files: number };
  allowance?: { state: "pending" | "used" | "lapsed" | "withdrawn"; by?: number };
}
export interface Session { name: string; project?: string; host?: string; prompt?: string; last: number; time: string; calls: number; stops: number }
export interface Listing<T> { items: T[]; more: boolean; left?: number }

export interface Changes {
  calls: number; decisions?: number; changed: number; stricter: number; looser: number; trimmed: number;
  groups: { old: { action: string }; new: { action: string }; count: number; examples: { seq: number; call: string }[] }[];
}
export interface Tuning { changes: Changes; files: string[]; undo?: string }

export interface Reply {
  action?: string; cause?: string; reason?: string; rule?: string; model?: string; lift?: string; managed?: object;
  eu?: Record<string, number>;
  beliefs?: Record<string, number>;
  amounts?: Record<string, number>;
  eu?: Record<string, number>;
  judges?: Record<string, Setting>;
  options?: { model: string; p: number; eu: number }[];
}
export interface Opinion extends Placed {
  doc?: string; subject?: string; outcome?: string; amount?: boolean; context: Record<string, string>;
  mean: number; low: number; high: number; alpha: number; beta: number;
  own: YesNo; others: YesNo; prior?: string; basis: string;
}
export interface Explanation {
  entry: Entry; input?: unknown; trimmed?: boolean; recorded: Reply; notes?: string[]; feedback?: Entry[];
  reply?: Reply; profile?: string; weighed?: string; place?: string;
  rules?: (Placed & { action: string; source: string; overridden_by?: string; saves?: boolean; shadow?: boolean; error?: string })[];
  features?: (Placed & { value: string; doc?: string; fired: boolean; supplied?: boolean; informs?: string[] })[];
  taint?: { values: string[]; tool: string; call: string; sources: Placed[]; sinks: Placed[] }[];
  origins?: Record<string, Entry>;
  beliefs?: Opinion[];
  utilities?: { action: string; eu: number }[];
  dials?: { name: string; value: Setting; flips?: { at: Setting; verdict: string }[] }[];
  profiles?: { name: string; verdict: string }[];
}
export interface Survey extends Placed {
  doc?: string; subject?: string; amount?: boolean; outcomes?: string[]; own: YesNo; others: YesNo;
  features: { name: string; doc?: string; matters: number }[];
  contexts: Opinion[];
}
export interface Dial extends Defined { own: Setting; values: Setting[]; min: number; max: number; one_of?: string[] }
export interface Dials { default: string; profiles: Defined[]; dials: Dial[] }

export interface Status {
  policy: string; serving: string; loaded: string; error?: string; policy_dir: string; version: string;
  diagnostics?: { file: string; line: number; col: number; severity: string; message: string }[];
  empty?: string[];
  store: { error?: string };
}

export interface Spend { usd: number; turns: number; priced_turns: number; tokens: number }
export interface Answers { approved: number; refused: number }
export interface Verdicts {
  calls: number; proceed: number; ask: number; block: number;
  stops: (Answers & { action: string; cause: string; rule?: string; count: number })[];
  allowed_once: number; unprompted: Answers; waste_blocks: number; estimated_saved_usd: number;
  routing: { prompts: number; compared: number; estimated_saved_usd: number; models: Record<string, { chosen: number; right: number; wrong: number }> };
}
export interface Report {
  events: number; sessions: number; spend: Spend; spend_by_model: Record<string, Spend>;
  enforced: Verdicts; shadow: Verdicts; decisions: Record<string, Record<string, number>>;
}
