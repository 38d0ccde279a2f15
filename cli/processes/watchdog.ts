// A process of its own. Its supervisor sends the list of its children, a line for each change. The end of input means
// that the supervisor has gone, by kill -9 or otherwise, so whatever is still on the list has nobody left to stop it.
import { createInterface } from 'node:readline';
import { stopOrphans, type ChildRecord } from './orphans';

let children: ChildRecord[] = [];

createInterface({ input: process.stdin })
  .on('line', (line) => (children = JSON.parse(line) as ChildRecord[]))
  .on('close', () => void stopOrphans(children));
