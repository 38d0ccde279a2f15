// The XML libraries are loaded by the first call, so a platform without SOAP callers never pays for them.
import { route } from '../route';

export const soapRoute = route({
  method: 'POST',
  path: '/soap',
  summary: 'The SOAP service. It takes the key as a bearer token, or as the password of HTTP Basic',
  // It checks the key itself, to refuse with a SOAP fault.
  open: true,
  consumes: ['text/xml'],
  produces: 'text/xml',
  handle: async (call) => (await import('../soap/service')).serveSoap(call),
});

export const soapRoutes = [
  route({
    method: 'GET',
    path: '/soap',
    summary: 'The WSDL of the SOAP service',
    open: true,
    produces: 'text/xml',
    handle: async (call) => (await import('../soap/service')).sendWsdl(call),
  }),

  soapRoute,
];
