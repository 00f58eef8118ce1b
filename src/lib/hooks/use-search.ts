import { useEffect, useState } from "react";

const PAUSE_MS = 150;

/** A search box's text, and the term to ask the server for once typing pauses. */
export function useSearch(): { text: string; setText: (text: string) => void; term: string } {
  const [text, setText] = useState("");
  const [term, setTerm] = useState("");
  useEffect(() => {
    const timer = setTimeout(() => setTerm(text.trim()), PAUSE_MS);
    return () => clearTimeout(timer);
  }, [text]);
  return { text, setText, term };
}
