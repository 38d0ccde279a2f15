// Texts with `${name}` blanks, and the versions in which they are kept.
import { z } from 'zod';
import { textSchema, UNSTORABLE } from './names';
import { Refusal } from './refusal';
import { signatureSchema } from './signature';
import { bracketed, MAX_TEXT_LENGTH } from './text';

export const TEMPLATE_STATES = ['draft', 'approved', 'retired'] as const;
const MAX_VERSIONS = 200;

const BLANK = /\$\{([^${}]{1,64})\}/;

/** What a program or a spreadsheet leaves where it had no value. */
const NO_VALUE =
  /^(undefined|null|NULL|NaN|nan|NaT|-?Infinity|\\N|\[object Object\]|#(N\/A|REF!|VALUE!|DIV\/0!|NAME\?|NUM!|NULL!|SPILL!|CALC!)|#{4,})$/;

/** A text, cut at its blanks. */
export class Wording {
  /** Each once, in the order in which they first appear. */
  readonly variables: string[];
  readonly #literals: string[];
  readonly #blanks: string[];

  constructor(readonly text: string) {
    const pieces = text.split(BLANK);
    this.#literals = pieces.filter((_, index) => index % 2 === 0);
    this.#blanks = pieces.filter((_, index) => index % 2 === 1).map((name) => name.trim());
    this.variables = [...new Set(this.#blanks)];
  }

  /** False if a mistyped blank would reach a customer as it stands. */
  get isWellFormed(): boolean {
    return !this.#blanks.includes('') && !this.#literals.some((literal) => /[$＄][{｛]/.test(literal));
  }

  /** The text with each blank replaced, whatever by. */
  withBlanks(replace: (variable: string) => string): string {
    return this.#blanks.reduce(
      (text, name, index) => text + replace(name) + this.#literals[index + 1],
      this.#literals[0] ?? '',
    );
  }

  /** The final text, or what stands in its way. A value is put in as it is, and never searched for blanks. */
  fill(valueOf: (variable: string) => string | undefined): string | Unfilled {
    let text = this.#literals[0] ?? '';
    for (const [index, variable] of this.#blanks.entries()) {
      const value = valueOf(variable)?.trim();
      if (!value) return { variable, fault: value === undefined ? 'is missing' : 'is empty' };
      if (NO_VALUE.test(value)) return { variable, fault: `is "${value}", which is no value` };
      if (UNSTORABLE.test(value)) return { variable, fault: 'holds a NUL or half of a surrogate pair' };
      text += value + this.#literals[index + 1];
      if (text.length > MAX_TEXT_LENGTH)
        return { variable, fault: `makes the text over ${MAX_TEXT_LENGTH} characters` };
    }
    return text;
  }
}

export interface Unfilled {
  variable: string;
  fault: string;
}

export const wordingSchema = textSchema(MAX_TEXT_LENGTH).refine(
  (text) => new Wording(text).isWellFormed,
  'has a blank that is not written as ${name}',
);

export const paramsSchema = z.record(
  z.string().max(64),
  z.union([z.string().max(MAX_TEXT_LENGTH), z.number(), z.null()], { error: 'must be a string or a number' }),
);
export type Params = z.output<typeof paramsSchema>;

/** A value from JSON as text. A fraction keeps 15 digits, as in a spreadsheet, so that nobody owes 0.30000000000000004. */
export function paramOf(
  params: Record<string, Params[string] | boolean> | null | undefined,
  name: string,
): string | undefined {
  const value = params && Object.hasOwn(params, name) ? params[name] : undefined;
  return (typeof value === 'number' && !Number.isInteger(value) ? Number(value.toPrecision(15)) : value)?.toString();
}

export function fillWithParams(wording: Wording, params: Params | null | undefined): string | Refusal {
  const text = wording.fill((variable) => paramOf(params, variable));
  return typeof text === 'string' ? text : Refusal.of(`params.${text.variable}`, text.fault);
}

export const signedText = ({ text, signature }: { text: string; signature?: string | null }): string =>
  bracketed(signature) + text;

export const templateSchema = z
  .strictObject({
    text: wordingSchema.describe('With blanks as ${name}'),
    signature: signatureSchema.nullish().describe('Put before the text, in 【】'),
    description: textSchema(500).nullish(),
  })
  .refine(({ text, signature }) => !signature || !/[【】]/.test(text), {
    path: ['text'],
    error: 'must not hold 【 or 】, which carriers keep for the signature',
  })
  .refine((template) => signedText(template).length <= MAX_TEXT_LENGTH, {
    path: ['text'],
    error: `must have at most ${MAX_TEXT_LENGTH} characters, with its signature`,
    when: ({ issues }) => issues.length === 0,
  });

export interface StoredTemplate {
  name: string;
  version: number;
  text: string;
  signature: string | null;
  description: string | null;
  state: (typeof TEMPLATE_STATES)[number];
}

/** A new draft, unless the newest version has these very words and is not retired. */
export function versionToPut(
  versions: StoredTemplate[],
  name: string,
  { text, signature = null, description = null }: z.output<typeof templateSchema>,
  field = 'name',
): StoredTemplate {
  const newest = versions.at(-1);
  if (newest?.text === text && newest.signature === signature && newest.state !== 'retired')
    return { ...newest, description };
  if (versions.length >= MAX_VERSIONS) throw Refusal.of(field, `has ${MAX_VERSIONS} versions; use a new name`);
  return { name, version: versions.length + 1, text, signature, description, state: 'draft' };
}

export type Template = StoredTemplate & { wording: Wording };

export const templateReferenceSchema = z.string().max(80).describe('A name, or `name@3` for one version');

export const hasTemplate = (stored: StoredTemplate[] | undefined, reference: string): boolean =>
  stored?.some(({ name, version }) => reference === name || reference === `${name}@${version}`) ?? false;

/** Every version of every template. */
export class Templates {
  /** Oldest first. */
  readonly byName = new Map<string, Template[]>();

  constructor(stored: StoredTemplate[] = []) {
    for (const template of stored.toSorted((a, b) => a.version - b.version)) {
      const versions = this.byName.get(template.name) ?? [];
      versions.push({ ...template, wording: new Wording(signedText(template)) });
      this.byName.set(template.name, versions);
    }
  }

  /** All versions of `name`, or the one of `name@3`. */
  versionsOf(reference: string): Template[] {
    const at = reference.indexOf('@');
    if (at < 0) return this.byName.get(reference) ?? [];
    const versions = this.byName.get(reference.slice(0, at)) ?? [];
    return versions.filter(({ version }) => String(version) === reference.slice(at + 1));
  }

  /** The version that a send uses: the newest approved one, or else the newest. */
  find(reference: string): Template | Refusal {
    const versions = this.versionsOf(reference);
    const found = versions.findLast(({ state }) => state === 'approved') ?? versions.at(-1);
    return found ?? Refusal.of('template', 'does not exist; GET /v1/templates lists them', 'unknown_template');
  }

  /** The same, unless there is none or it is retired. */
  inUse(name: string): Template | undefined {
    const found = this.find(name);
    return found instanceof Refusal || found.state === 'retired' ? undefined : found;
  }

  /** The version for a send, or why its category may not send it. With no reference, the send is of a free text. */
  forSending(reference: string, needsApproved?: boolean): Template | Refusal;
  forSending(reference: string | null | undefined, needsApproved?: boolean): Template | Refusal | undefined;
  forSending(reference: string | null | undefined, needsApproved = false): Template | Refusal | undefined {
    const template = reference == null ? undefined : this.find(reference);
    if (template instanceof Refusal) return template;
    if (template?.state === 'retired') return Refusal.of('template', 'is retired', 'template_not_approved');
    if (!needsApproved || template?.state === 'approved') return template;
    const message = `${template ? 'is a draft' : 'is required'}: this category sends only approved templates`;
    return Refusal.of('template', message, 'template_not_approved');
  }
}

/** A request has its words from exactly one of `text` and `template`. */
export function requireOneWording(
  { text, template }: { text?: string | null; template?: string | null },
  context: z.RefinementCtx,
): void {
  if ((text == null) !== (template == null)) return;
  const message = text == null ? 'is required, unless template is given' : 'must not be given with template';
  context.addIssue({ code: 'custom', path: ['text'], message });
}
