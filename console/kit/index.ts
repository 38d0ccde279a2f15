// What every page is made of. Charts are imported from ./chart, so that only the pages that draw them load them.
export * from './actions';
export * from './api';
export * from './filters';
export * from './format';
export * from './links';
export * from './me';
export * from './page';
export * from './states';
export * from './tables';
export * from './tags';
export * from './texts';
export * from './theme';
export * from './choices';
export * from './figures';
export * from './wording';
export * from './words';
export * from './bulk';
