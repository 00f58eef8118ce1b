"use client";

import {
  acceptCompletion,
  autocompletion,
  type CompletionSource,
  closeBrackets,
  closeBracketsKeymap,
} from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { javascript } from "@codemirror/lang-javascript";
import { bracketMatching, indentOnInput, syntaxHighlighting } from "@codemirror/language";
import { Annotation, Compartment, type Extension } from "@codemirror/state";
import {
  Decoration,
  EditorView,
  highlightSpecialChars,
  keymap,
  lineNumbers,
  placeholder as placeholderOf,
  runScopeHandlers,
} from "@codemirror/view";
import { classHighlighter } from "@lezer/highlight";
import { type ReactNode, useEffect, useEffectEvent, useRef } from "react";
import { cn } from "@/lib/utils";
import { editorTheme } from "./editor-theme";

const FIXED: Extension = [
  lineNumbers(),
  highlightSpecialChars(),
  history(),
  indentOnInput(),
  bracketMatching(),
  closeBrackets(),
  javascript(),
  syntaxHighlighting(classHighlighter),
  EditorView.lineWrapping,
  editorTheme,
  keymap.of([
    // Tab never indents, so that it always leads out of the editor.
    { key: "Tab", run: acceptCompletion },
    // Left to the form around it.
    { key: "Mod-Enter", run: () => true },
    ...closeBracketsKeymap,
    ...defaultKeymap,
    ...historyKeymap,
  ]),
];

const changeable = new Compartment();
/** Marks a change that came from `value`, and not from typing. */
const fromOutside = Annotation.define<true>();
const FAULTY_LINE = Decoration.line({ class: "cm-faultyLine" });

function marking(line: number | undefined): Extension {
  if (line === undefined) return [];
  return EditorView.decorations.compute(["doc"], ({ doc }) =>
    Decoration.set(FAULTY_LINE.range(doc.line(Math.min(line, doc.lines)).from)),
  );
}

type CodeEditorProps = {
  label: string;
  value: string;
  onChange(value: string): void;
  complete: CompletionSource;
  placeholder?: string;
  /** Says what is wrong, or else how to write. */
  describedBy?: string;
  isInvalid?: boolean;
  errorLine?: number;
  className?: string;
};

/** A JavaScript editor. It is large, so import it only in code that loads on demand. */
export function CodeEditor(props: CodeEditorProps): ReactNode {
  const { label, value, placeholder = "", describedBy = "", isInvalid = false, errorLine, className } = props;
  const frame = useRef<HTMLDivElement>(null);
  const view = useRef<EditorView>(null);
  const onChange = useEffectEvent(props.onChange);
  const complete = useEffectEvent(props.complete);

  const open = useEffectEvent(
    () =>
      new EditorView({
        parent: frame.current ?? undefined,
        doc: value,
        extensions: [
          FIXED,
          changeable.of([]),
          autocompletion({ icons: false, override: [(context) => complete(context)] }),
          EditorView.updateListener.of(({ docChanged, transactions, state }) => {
            if (docChanged && !transactions.some((change) => change.annotation(fromOutside)))
              onChange(state.doc.toString());
          }),
        ],
      }),
  );

  useEffect(() => {
    const editor = open();
    view.current = editor;
    // A dialog hears Escape before its content does, and would close when only the completions should.
    function escapeFirst(event: KeyboardEvent): void {
      if (event.key === "Escape" && editor.hasFocus && runScopeHandlers(editor, event, "editor"))
        event.stopPropagation();
    }
    addEventListener("keydown", escapeFirst, { capture: true });
    return () => {
      removeEventListener("keydown", escapeFirst, { capture: true });
      editor.destroy();
    };
  }, []);

  useEffect(() => {
    const editor = view.current;
    if (!editor || editor.state.doc.eq(editor.state.toText(value))) return;
    const changes = { from: 0, to: editor.state.doc.length, insert: value };
    editor.dispatch({ changes, annotations: fromOutside.of(true) });
  }, [value]);

  useEffect(() => {
    const attributes = { "aria-label": label, "aria-describedby": describedBy, "aria-invalid": String(isInvalid) };
    // Without a tabindex, checkers take its scrolling frame for one that no key can reach.
    const content = EditorView.contentAttributes.of({ ...attributes, tabindex: "0" });
    view.current?.dispatch({
      effects: changeable.reconfigure([content, placeholderOf(placeholder), marking(errorLine)]),
    });
  }, [label, describedBy, isInvalid, placeholder, errorLine]);

  return (
    <div
      ref={frame}
      className={cn(
        "field-frame overflow-hidden focus-within:border-ring focus-within:ring-2 focus-within:ring-ring/20 sm:text-xs",
        className,
      )}
    />
  );
}
