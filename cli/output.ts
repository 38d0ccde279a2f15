/** Prints data for a program, or else its description for a person. */
export function print<T>(options: { json?: boolean }, data: T, describe: (data: T) => string): void {
  console.log(options.json ? JSON.stringify(data, null, 2) : describe(data));
}
