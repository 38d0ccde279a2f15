import { DIMENSIONS, type Dimension } from '../domain/message-filter';

/** A WHERE clause in the making. Values only ever travel as parameters. */
export class Conditions {
  readonly values: unknown[] = [];
  readonly #parts: string[] = [];

  /** The placeholder for a value. */
  value(value: unknown): string {
    return `$${this.values.push(value)}`;
  }

  add(sql: string): this {
    this.#parts.push(`(${sql})`);
    return this;
  }

  /** Adds nothing for a value that was not given. */
  given(value: unknown, sql: (placeholder: string) => string): this {
    return value === undefined ? this : this.add(sql(this.value(value)));
  }

  /** Messages and roll-ups name these columns alike. */
  dimensions(filter: Partial<Record<Dimension, string>>): this {
    for (const column of DIMENSIONS) this.given(filter[column], (value) => `${column} = ${value}`);
    return this;
  }

  get sql(): string {
    return this.#parts.join(' AND ') || 'true';
  }
}
