// The thread that threads.ts starts.
import { comparableText } from "./data";
import { comparableFeed, readFeed } from "./feed";
import { comparablePage, forwardingAddress, readPage } from "./page";

const readers = { readPage, readFeed, comparablePage, comparableFeed, comparableText, forwardingAddress };

export type Readers = typeof readers;

export default function read({ name, input }: { name: keyof Readers; input: never }): unknown {
  return readers[name](input);
}
