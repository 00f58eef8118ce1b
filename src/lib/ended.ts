/** Why a signal is aborted once its work is over. Made once, since making the default costs more than a short call. */
export const ENDED = new DOMException("This operation was aborted", "AbortError");
