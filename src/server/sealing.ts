import { createCipheriv, createDecipheriv, hkdfSync, randomBytes } from "node:crypto";
import { AppError } from "@/lib/errors";
import { instanceSecret } from "./secret";

// Stored as "v1." and then, in base64url, the nonce, the AES-256-GCM tag and the ciphertext.
const VERSION = "v1.";
const NONCE_BYTES = 12;
const HEAD_BYTES = NONCE_BYTES + 16;

let derived: { secret: string; key: Buffer } | undefined;

function key(): Buffer {
  const secret = instanceSecret();
  if (derived?.secret !== secret)
    derived = { secret, key: Buffer.from(hkdfSync("sha256", secret, "", "carillon sealing", 32)) };
  return derived.key;
}

/** Encrypts a key or password for storage. It opens only for the workspace that it was sealed for. */
export function seal(plain: string, workspaceId: string): string {
  const nonce = randomBytes(NONCE_BYTES);
  const cipher = createCipheriv("aes-256-gcm", key(), nonce).setAAD(Buffer.from(workspaceId));
  const body = Buffer.concat([cipher.update(plain, "utf8"), cipher.final()]);
  return VERSION + Buffer.concat([nonce, cipher.getAuthTag(), body]).toString("base64url");
}

export function unseal(sealed: string, workspaceId: string): string {
  const bytes = Buffer.from(sealed.slice(VERSION.length), "base64url");
  try {
    const decipher = createDecipheriv("aes-256-gcm", key(), bytes.subarray(0, NONCE_BYTES), { authTagLength: 16 });
    decipher.setAAD(Buffer.from(workspaceId)).setAuthTag(bytes.subarray(NONCE_BYTES, HEAD_BYTES));
    return Buffer.concat([decipher.update(bytes.subarray(HEAD_BYTES)), decipher.final()]).toString();
  } catch {
    throw new AppError("conflict", "errors.unsealable");
  }
}
