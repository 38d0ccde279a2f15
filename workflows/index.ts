export { channel } from './channel';
export { message } from './message';
