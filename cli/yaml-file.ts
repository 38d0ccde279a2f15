// Reads YAML with a JSON schema at hand, since YAML alone cannot know that a sender of 0100 is not the number 100.
import { isAlias, isMap, isNode, isScalar, isSeq, LineCounter, parseDocument, visit, type Document } from 'yaml';
import type { z } from 'zod';

type Schema = z.core.JSONSchema.BaseSchema;

export interface Mistake {
  line: number;
  field?: string;
  message: string;
}

/** A bare word that YAML takes for a number or a boolean. */
class Bare {
  constructor(
    readonly typed: string,
    readonly value: unknown,
  ) {}
}

/** Slips that are hard to see, and of which the parser reports only the effect. */
const SLIPS: [RegExp, string][] = [
  [/^ *\t/, 'is indented with a tab; use spaces'],
  [/^ *[\u00a0\u3000]|:[\u00a0\u3000]/, 'has a no-break or full-width space; type an ordinary one'],
  [/^[^:#]*：/, 'has a full-width colon; type ": "'],
  [/^```/, 'is a Markdown fence; delete it'],
];

const isSchema = (schema: unknown): schema is Schema => typeof schema === 'object' && schema !== null;

/** Each shape that a value may have. */
const shapesOf = (schemas: unknown[]): Schema[] =>
  schemas.filter(isSchema).flatMap((schema) => [schema, ...shapesOf(schema.anyOf ?? schema.oneOf ?? [])]);

/** Where the schemas want text, a bare word is taken as typed. Where they want a list, one value is a list of one. */
function fit(value: unknown, schemas: unknown[]): unknown {
  const shapes = shapesOf(schemas);
  const wants = (type: string): boolean => shapes.some((shape) => shape.type === type);
  if (value === null) return value;
  if (Array.isArray(value) || wants('array')) {
    const items = shapes.map((shape) => shape.items);
    return [value].flat().map((item) => fit(item, items));
  }
  if (value instanceof Bare) return wants('string') ? value.typed : value.value;
  if (typeof value !== 'object') return value;
  // One field can be text in one protocol and a number in another.
  const chosen = shapes.filter(({ properties = {} }) =>
    Object.entries(value).every(([key, inner]) => {
      const property = properties[key];
      return (
        !isSchema(property) || typeof inner !== 'string' || (property.enum ?? [property.const ?? inner]).includes(inner)
      );
    }),
  );
  return Object.fromEntries(
    Object.entries(value).map(([key, inner]) => [
      key,
      fit(
        inner,
        (chosen.some(({ properties }) => properties) ? chosen : shapes).map(
          (shape) => shape.properties?.[key] ?? shape.additionalProperties,
        ),
      ),
    ]),
  );
}

export class YamlFile {
  readonly mistakes: Mistake[] = [];
  /** Undefined if there are mistakes, and null if the file is empty. */
  readonly value: unknown;
  readonly #lines = new LineCounter();
  readonly #document: Document;

  constructor(text: string, schema: Schema) {
    // Pretty errors quote the line, which may hold a password. The library's own check of keys takes quadratic time.
    const options = { lineCounter: this.#lines, prettyErrors: false, uniqueKeys: false, stringKeys: true, merge: true };
    const document = (this.#document = parseDocument(text, options));
    const note = (offset: number | undefined, message: string): void =>
      void this.mistakes.push({ line: this.#lineAt(offset), message });
    const lines = text.split('\n');
    for (const { pos, code, message } of [...document.errors, ...document.warnings]) {
      if (code === 'MULTIPLE_DOCS') note(pos[0], 'a second document begins here; a file holds one');
      else if (code === 'TAG_RESOLVE_FAILED') note(pos[0], 'a value that begins with ! needs quotes');
      else note(pos[0], SLIPS.find(([slip]) => slip.test(lines[this.#lineAt(pos[0]) - 1] ?? ''))?.[1] ?? message);
    }

    const anchors = new Set<string>();
    visit(document, (_, node, ancestors) => {
      if (!isNode(node)) return;
      if (node.anchor) anchors.add(node.anchor);
      if (isAlias(node)) {
        if (!anchors.has(node.source))
          note(node.range?.[0], 'a value that begins with * needs quotes, or an anchor above');
        else if (ancestors.some((above) => isNode(above) && above.anchor === node.source))
          note(node.range?.[0], 'this alias is inside its own anchor');
      } else if (isScalar(node)) {
        if (['number', 'boolean'].includes(typeof node.value)) node.value = new Bare(node.source ?? '', node.value);
      } else if (isMap(node)) {
        const seen = new Set<unknown>();
        for (const key of node.items.map((pair) => pair.key).filter(isScalar)) {
          if (seen.has(key.value)) note(key.range?.[0], `"${String(key.value)}" is given twice`);
          seen.add(key.value);
        }
      }
    });
    try {
      if (this.mistakes.length === 0) this.value = fit(document.toJS({ maxAliasCount: 10_000 }), [schema]);
    } catch (error) {
      note(0, (error as Error).message);
    }
  }

  /** The line of a dotted field, or of the nearest thing that holds it. Names can have dots of their own. */
  lineOf(field: string): number {
    let node: unknown = this.#document.contents;
    let offset = 0;
    for (let rest = `${field}.`; isMap(node) || isSeq(node);) {
      const children = isMap(node)
        ? node.items.map(({ key, value }) => ({ name: `${String(key)}.`, at: key, value }))
        : node.items.map((item, place) => ({ name: `${place}.`, at: item, value: item }));
      const [child] = children
        .filter(({ name }) => rest.startsWith(name))
        .sort((a, b) => b.name.length - a.name.length);
      if (!child) break;
      if (isNode(child.at)) offset = child.at.range?.[0] ?? offset;
      rest = rest.slice(child.name.length);
      node = child.value;
    }
    return this.#lineAt(offset);
  }

  #lineAt(offset = 0): number {
    return Math.max(1, this.#lines.linePos(offset).line);
  }
}
