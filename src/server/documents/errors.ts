/** Says why a file can't be read, in words for a model. */
export class UnreadableError extends Error {
  override name = "UnreadableError";
}
