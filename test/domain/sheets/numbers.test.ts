import { readAccount, readPhone } from '../../../core/domain/sheets';

test.each([
  '13900000001',
  '13900000001.0',
  "'13900000001",
  '="13900000001"',
  '+86 139-0000-0001',
  '8613900000001.00',
  '１３９０００００００１',
  '13,900,000,001',
  '1.3900000001E10',
])('%s is a number', (cell) => expect(readPhone(cell)).toEqual({ to: '+8613900000001' }));

test.each([
  ['', /empty/],
  ['1.39E+10', /shortened by Excel.*format the column as Text/],
  ['8,6139E+12', /shortened by Excel/],
  ['13900000001/13900000002', /more than one number/],
  ['13900000001 13900000002', /more than one number/],
  ['139 0000 0001、010-62345678', /more than one number/],
  ['010-62345678', /landline/],
  ['(0571) 8234 5678', /landline/],
  ['1390000000.0', /has 10 digits/],
  ['1390000000.1', /not a mobile number/],
  ['无', /not a mobile number/],
])('%j is none', (cell, reason) => expect(readPhone(cell)).toEqual({ reason: expect.stringMatching(reason) }));

test.each([
  ['0012', '0012'],
  ["'0012", '0012'],
  ['００１２', '0012'],
  ['1200.0', '1200'],
  ['1.2345678E7', '12345678'],
  ['1E12', '1E12'],
  ['A-12.0', 'A-12.0'],
  ['', undefined],
])('the account %j is %j', (cell, account) => expect(readAccount(cell)).toEqual({ account }));

test.each(['1.23457E+11', '1E+15', '1.2345678901234568E+16'])('the account %s is ruined', (cell) => {
  expect(readAccount(cell)).toEqual({ reason: expect.stringMatching(/shortened by Excel/) });
});
