import fc from 'fast-check';
import { previewer, previewOn } from '../../core/domain/preview';
import { check } from '../../core/domain/refusal';
import { fillWithParams, templateSchema, Templates, Wording } from '../../core/domain/template';
import { decodeText, splitText } from '../../core/domain/text';

const fill = (text: string, params: any) => {
  const filled = fillWithParams(new Wording(text), params);
  return typeof filled === 'string' ? filled : `refused: ${filled.message}`;
};

test.each([
  ['${姓名}，电费${ 金额 }元', { 姓名: ' 张三 ', 金额: '58.20' }, '张三，电费58.20元'],
  ['${a}${a} costs $5 {net}', { a: 0, unused: 'x' }, '00 costs $5 {net}'],
  ['${a} ${b}', { a: '${b}', b: "$& $' $1" }, "${b} $& $' $1"],
  ['${a}', {}, 'refused: params.a is missing'],
  ['${a}', { a: null }, 'refused: params.a is missing'],
  ['${constructor}', {}, 'refused: params.constructor is missing'],
  ['${a}', { a: '\u3000 ' }, 'refused: params.a is empty'],
  ['${a}', { a: 'undefined' }, 'refused: params.a is "undefined", which is no value'],
  ['${a}', { a: '#N/A' }, 'refused: params.a is "#N/A", which is no value'],
  ['${a}', { a: 'Infinity' }, 'refused: params.a is "Infinity", which is no value'],
  ['${a}', { a: '\\N' }, 'refused: params.a is "\\N", which is no value'],
  ['${a} ${b}', { a: 0.1 + 0.2, b: 2 ** 53 - 1 }, '0.3 9007199254740991'],
  ['${a}', { a: 'Nan' }, 'Nan'],
  ['${a}', { a: 'x\0' }, 'refused: params.a holds a NUL or half of a surrogate pair'],
  ['${a}${a}', { a: 'x'.repeat(1001) }, 'refused: params.a makes the text over 2000 characters'],
])('%s is filled or refused (%#)', (text, params, expected) => {
  expect(fill(text, params)).toBe(expected);
});

test.each(['${a', '${}', '${ }', '${a${b}}', '＄｛姓名｝', '$｛a}'])('the mistyped blank in %s is refused', (text) => {
  expect(check(templateSchema, { text })).toMatchObject({ errors: [{ field: 'text' }] });
});

test('a signature is taken with or without its brackets, and the text may hold no others', () => {
  expect(check(templateSchema, { text: 'x', signature: '【国网电力】' })).toEqual({ text: 'x', signature: '国网电力' });
  expect(check(templateSchema, { text: '【甲乙】x', signature: '国网' })).toMatchObject({
    errors: [{ field: 'text' }],
  });
  expect(check(templateSchema, { text: 'x', signature: '${a}' })).toMatchObject({ errors: [{ field: 'signature' }] });
});

test.each([
  [['draft', 'draft'], 2],
  [['approved', 'draft'], 1],
  [['approved', 'approved', 'retired'], 2],
  [['draft', 'retired'], 2],
] as const)('of the versions %j a name stands for number %i', (states, version) => {
  const versions = states.map((state, index) => {
    return { name: 'bill', version: index + 1, text: 'x', signature: null, description: null, state };
  });
  expect(new Templates(versions).find('bill')).toMatchObject({ version });
  expect(new Templates(versions).find('bill@1')).toMatchObject({ version: 1 });
  expect(new Templates(versions).find('bill@9')).toMatchObject({ code: 'unknown_template' });
});

describe('a signature that the carrier adds', () => {
  const signing = { alphabet: 'gsm', addsSignature: '国网电力' } as const;

  test('counts towards the length, and is not doubled', () => {
    expect(previewOn(signing, '电'.repeat(64))).toMatchObject({ characters: 70, parts: 1 });
    expect(previewOn(signing, '电'.repeat(65))).toMatchObject({ characters: 71, parts: 2 });
    expect(previewOn(signing, '【国网电力】hi')).toEqual(previewOn(signing, 'hi'));
    expect(previewer([{ alphabet: 'gsm' }, signing])('a'.repeat(100))).toMatchObject({ encoding: 'ucs2', parts: 2 });
  });

  test('has room in the first part, and no character is lost', () => {
    const property = fc.property(fc.string({ unit: 'grapheme', minLength: 1, maxLength: 200 }), (text) => {
      const { parts } = splitText(text, 'gsm', '国网电力');
      expect(decodeText(Buffer.concat(parts), 'ucs2')).toBe(text);
      expect(parts[0]!.length + 12).toBeLessThanOrEqual(parts.length > 1 ? 134 : 140);
    });
    fc.assert(property, { seed: 1 });
  });
});
