// Asks at once for all that the first screen needs, so that no part waits for another to be fetched and compiled.
import { PAGE_CODE } from './shell/page-code';

const addressed = `/${location.pathname.split('/')[1]}`;

void import('./shell/who');
void import('./main');
// The router asks for it again, and shows a failure.
void Object.entries(PAGE_CODE)
  .find(([path]) => path === addressed)?.[1]()
  .catch(() => {});
