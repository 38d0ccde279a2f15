// Keeps passwords out of a settings file, which names variables in their place.
import type { Mistake, YamlFile } from './yaml-file';

type Sections = Record<string, Record<string, Record<string, unknown> | null> | null>;

const mayHoldPassword = (kind: string, key: string): boolean =>
  /password$/i.test(key) || (kind === 'sources' && key === 'url');

/** Replaces `${NAME}` in the fields that can hold a password with that variable, and returns what it could not. */
export function fillPasswords(yaml: YamlFile, env: NodeJS.ProcessEnv): Mistake[] {
  const settings = Object.entries(yaml.value as Sections).flatMap(([kind, section]) =>
    Object.entries(section ?? {}).flatMap(([name, setting]) => (setting ? { kind, name, setting } : [])),
  );
  return settings.flatMap(({ kind, name, setting }) =>
    Object.entries(setting).flatMap(([key, typed]) => {
      if (!mayHoldPassword(kind, key) || typeof typed !== 'string' || !/\$\{\w+\}/.test(typed)) return [];
      const variable = /^\$\{(\w+)\}$/.exec(typed)?.[1];
      if (variable && (setting[key] = env[variable])) return [];
      const field = `${kind}.${name}.${key}`;
      const message = variable ? `needs ${variable} in the environment` : 'can have ${NAME} only as its whole value';
      return { line: yaml.lineOf(field), field, message };
    }),
  );
}
