export { archives } from './archives';
export { campaign } from './campaign';
export { channel } from './channel';
export { inbound } from './inbound';
export { message } from './message';
export { numberReview } from './number-review';
export { pipelineRun, pipelineTick } from './pipeline';
