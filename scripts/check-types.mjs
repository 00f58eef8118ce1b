// Both versions of TypeScript name their command `tsc`, and only the native one is quick.
import { runBin } from "./stages/command.mjs";

await runBin("typescript-native", "--noEmit");
