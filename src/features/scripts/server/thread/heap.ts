// The memory of a script's WebAssembly instance. QuickJS's own limit does not hold, and the maximum of this does.

const PAGE_BYTES = 65_536;
const PAGES_PER_MB = 16;
/** What the engine's build starts with. */
const INITIAL_PAGES = 16 * PAGES_PER_MB;
const MAX_SPARE = 256;
const MAX_BATCH = 32;
const BLANK_PAGE = Buffer.alloc(PAGE_BYTES);

type Heap = { memory: WebAssembly.Memory; maximumMb: number; isFull: boolean };

// Making one sets off a full collection, which costs more than a short script does. So they are reused, and made in
// batches when many scripts start together.
const spare: Heap[] = [];
let inUse = 0;

export function takeHeap(maximumMb: number): Heap {
  inUse++;
  if (spare.at(-1)?.maximumMb !== maximumMb)
    spare.push(...Array.from({ length: Math.min(inUse, MAX_BATCH) }, () => newHeap(maximumMb)));
  return spare.pop() as Heap;
}

function newHeap(maximumMb: number): Heap {
  const memory = new WebAssembly.Memory({ initial: INITIAL_PAGES, maximum: maximumMb * PAGES_PER_MB });
  const heap = { memory, maximumMb, isFull: false };
  // A refusal is followed by smaller requests, so only the last one counts.
  memory.grow = (pages) => {
    heap.isFull = true;
    const before = WebAssembly.Memory.prototype.grow.call(memory, pages);
    heap.isFull = false;
    return before;
  };
  return heap;
}

/** Wipes it for another script. Pages that were never written are left alone, since until then they take no room. */
export function releaseHeap(heap: Heap): void {
  inUse--;
  const { buffer } = heap.memory;
  if (heap.isFull || buffer.byteLength > INITIAL_PAGES * PAGE_BYTES || spare.length >= MAX_SPARE) return;
  for (let start = 0; start < buffer.byteLength; start += PAGE_BYTES) {
    const page = new Uint8Array(buffer, start, PAGE_BYTES);
    if (!BLANK_PAGE.equals(page)) page.fill(0);
  }
  spare.push(heap);
}
