// Pinned to 1.5: loading 1.6.0 crashes Node 20.
declare module "fs-native-extensions" {
  export function tryLock(fd: number): boolean;
  export function waitForLock(fd: number): Promise<void>;
}
