// Tries each limit just below and far above it, on a server whose heap is capped.
import { fileLimits } from "./files";
import { requestLimits } from "./requests";
import { scriptLimits } from "./scripts";
import { sourceLimits } from "./sources";

export const LIMITS = {
  "limits/requests": requestLimits,
  "limits/scripts": scriptLimits,
  "limits/files": fileLimits,
  "limits/sources": sourceLimits,
};
