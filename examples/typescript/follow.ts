// Keeps a copy of every GarageBucket: it takes a snapshot, follows the changes, and resumes after a restart.
//
//   node follow.ts [STATE-FILE]
//
// It needs NATS_URL, NATS_USER and NATS_PASSWORD. docs/events.md is the contract that it follows.
import { existsSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";

import { fromBinary } from "@bufbuild/protobuf";
import { DeliverPolicy, jetstreamManager, type JsMsg } from "@nats-io/jetstream";
import { connect } from "@nats-io/transport-node";

import { type Change, ChangeSchema, CheckpointSchema, Verb, WatchHealth } from "./gen/pitcrew/v1/event_pb.js";

const stream = "PITCREW_CHANGES";
const changeSubjects = "pitcrew.v1.change.garagebucket.>";
const checkpointSubject = "pitcrew.v1.checkpoint.garagebucket";
/** Checkpoints come every 5 seconds, so this much silence means that something is wrong. */
const staleAfterMillis = 20_000;
const stateFile = process.argv[2] ?? "buckets.json";

/** The buckets and the position that they stand for. They are saved together, so they always agree. */
interface State {
  incarnation: string;
  sequence: number;
  /** By namespace/name. */
  buckets: Record<string, { ready: boolean; changeId: string }>;
}

/** What the stream holds now. */
interface Extent {
  incarnation: string;
  /** Deletions up to this sequence may have been purged. */
  horizon: number;
  last: number;
}

// This client ignores the credentials in a URL.
const nc = await connect({
  servers: process.env.NATS_URL,
  user: process.env.NATS_USER,
  pass: process.env.NATS_PASSWORD,
  maxReconnectAttempts: -1,
});
const manager = await jetstreamManager(nc);

while (!nc.isClosed()) {
  try {
    await follow();
  } catch (error) {
    console.error(`will try again: ${error}`);
    await sleep(1000);
  }
}
throw new Error("NATS closed the connection", { cause: await nc.closed() });

/** Reads the feed from the saved position, or from a snapshot if it cannot. It ends only by throwing. */
async function follow(): Promise<void> {
  const start = await readExtent();
  const saved = load();
  const resumes = saved !== undefined && canResume(saved, start);
  const state = resumes ? saved : { incarnation: start.incarnation, sequence: 0, buckets: {} };
  console.log(resumes ? "resuming" : "taking a snapshot");

  const consumer = await manager.jetstream().consumers.get(stream, {
    filter_subjects: [changeSubjects, checkpointSubject],
    ...(resumes ? { opt_start_seq: state.sequence + 1 } : { deliver_policy: DeliverPolicy.LastPerSubject }),
  });
  const messages = await consumer.consume();
  // A consumer whose stream was deleted goes silent with no error.
  const silence = setTimeout(() => messages.stop(), staleAfterMillis);
  let complete = resumes;
  let vouched = false;
  let horizon = start.horizon;
  try {
    for await (const message of messages) {
      silence.refresh();
      if (message.headers?.get("Pitcrew-Incarnation") !== state.incarnation) {
        throw new Error("the stream was rebuilt");
      }
      if (message.seq <= state.sequence) {
        continue;
      }
      // While this program is slow or cut off, deletions ahead of it may be purged.
      const now = await readExtent();
      if (now.horizon > horizon && (!complete || now.horizon > state.sequence)) {
        throw new Error("deletions were purged before they were read");
      }
      horizon = now.horizon;

      let news: string | undefined;
      if (message.subject === checkpointSubject) {
        vouched = vouches(message);
      } else {
        news = apply(state, fromBinary(ChangeSchema, message.data));
      }
      state.sequence = message.seq;
      // An empty stream is not an empty cluster: only a checkpoint says that the snapshot has every bucket.
      if (!complete && vouched && message.info.pending === 0) {
        complete = true;
        news = `snapshot: ${Object.keys(state.buckets).sort().join(" ")}`;
      }
      if (complete) {
        // Acting before saving means that a crash repeats a change, and never skips one.
        if (news !== undefined) {
          console.log(news);
        }
        save(state);
      }
    }
    throw new Error("no checkpoint has arrived; check that the watcher runs");
  } finally {
    clearTimeout(silence);
    messages.stop();
  }
}

/** Brings one bucket up to date, and describes the change. Every change carries the whole object. */
function apply(state: State, change: Change): string {
  const name = `${change.namespace}/${change.name}`;
  const known = state.buckets[name];
  const gap = known !== undefined && known.changeId !== change.previousId ? " (after changes that were missed)" : "";
  if (change.verb === Verb.DELETED) {
    delete state.buckets[name];
    return `${change.unwatched ? "unwatched" : "deleted"} ${name}${gap}`;
  }
  const summary = change.summary?.kind;
  const ready = summary?.case === "bucket" && summary.value.state?.ready === true;
  state.buckets[name] = { ready, changeId: change.id };
  return `${Verb[change.verb].toLowerCase()} ${name} ready=${ready}${gap}`;
}

function vouches(message: JsMsg): boolean {
  const { health } = fromBinary(CheckpointSchema, message.data);
  return health === WatchHealth.CURRENT || health === WatchHealth.NOT_SERVED;
}

async function readExtent(): Promise<Extent> {
  const { config, state } = await manager.streams.info(stream);
  return {
    incarnation: config.metadata?.["pitcrew.dev/incarnation"] ?? "",
    horizon: Number(config.metadata?.["pitcrew.dev/purge-horizon"] ?? 0),
    last: state.last_seq,
  };
}

function canResume(state: State, extent: Extent): boolean {
  return state.incarnation === extent.incarnation && extent.horizon <= state.sequence && state.sequence <= extent.last;
}

function load(): State | undefined {
  return existsSync(stateFile) ? (JSON.parse(readFileSync(stateFile, "utf8")) as State) : undefined;
}

function save(state: State): void {
  writeFileSync(`${stateFile}.new`, JSON.stringify(state));
  renameSync(`${stateFile}.new`, stateFile);
}
