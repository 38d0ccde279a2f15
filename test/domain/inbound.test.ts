import fc from 'fast-check';
import { followsBreak, mayBeStale, type ConsentChange } from '../../core/domain/inbound/doubt';
import { addPart, keyOf, senderOf, textOf, type PartSet, type WholeText } from '../../core/domain/inbound/joining';
import { Keywords } from '../../core/domain/inbound/keywords';
import { keywordSchema } from '../../core/domain/inbound/settings';
import { check, Refusal } from '../../core/domain/refusal';

const QUERY = { action: 'query', source: 'billing', sql: 'SELECT ${account}', text: 'Due: ${yuan}' };
const keywords = new Keywords(
  new Map(
    Object.entries({
      charges: { ...QUERY, words: ['DF', '电费'], description: '电费', arguments: ['month'] },
      debit: { ...QUERY, words: ['电费代扣'] },
      hours: { action: 'reply', words: ['Hours', '1', '?'], text: 'Nine to five' },
      repair: { action: 'forward', words: ['BX'], url: 'http://127.0.0.1/', public: true, arguments: ['what'] },
      noBills: { action: 'unsubscribe', words: ['退订账单'], category: 'bill', text: 'Done' },
    }).map(([name, rule]) => [name, keywordSchema.parse(rule)]),
  ),
);

function read(text: string, incomplete = false) {
  const command = keywords.read({ text, incomplete });
  return command?.rule ? [command.name, command.account, ...command.values.values()] : command?.name;
}

describe('keywords', () => {
  test.each([
    'DF 3700001234',
    'df3700001234',
    ' ｄＦ　３７００００１２３４ ',
    'D F#3700001234。',
    '电费：3700001234',
    '“DF+3700001234”',
    'DF\u200b\n3700001234',
  ])('%j asks for one account', (text) => expect(read(text)).toEqual(['charges', '3700001234']));

  test.each([
    ['DF', ['charges', undefined]],
    ['DF 37，2027-01', ['charges', '37', '2027-01']],
    ['电费代扣 37', ['debit', '37']],
    ['BX No power, Flat 3', ['repair', undefined, 'No power, Flat 3']],
    ['hours?', ['hours', undefined]],
    ['？', ['hours', undefined]],
    ['退订账单', ['noBills', undefined]],
    ...['R', 'r.', 'ｔｄ', '退 订', 'Stop!', 'STOP please', '退订所有短信', 'TD 37'].map((text) => [text, '_stop']),
    ...[
      ...[
        'R 退订',
        '我要退订',
        'TD。',
        '回复TD',
        '回R',
        'TDTD',
        'R👍',
        '请帮我退订，谢谢',
        '麻烦给我退订电费短信',
        '取消订阅',
      ],
      ...['不要再发了，退订', '别发了退订', '退订！为什么老给我发短信？', '拒收请回复R', 'Please stop', 'unsubscribe'],
      ...['TD 以后不要再发了', '退订以后别给我发', '以后别发了退订', 'TD，电费如何查询', '怎么退订？TD'],
    ].map((text) => [text, '_stop']),
    ...[
      ...[
        '不要退订',
        '不要 退订',
        '别给我退订',
        '我不想退订',
        '取消退订',
        '我没有退订',
        '退订错了',
        '不TD',
        "Don't stop",
      ],
      ...[
        '怎么退订',
        '退订了吗',
        '退订？',
        '退订，怎么操作',
        '退订后，还能收到停电通知吗',
        '可以退订吗',
        'TD是什么意思',
      ],
      ...['退订，请问该如何办理？', '如何退订', '退订以后不要紧吧'],
      ...['How do I stop?', 'Please stop cutting our power', 'Flat 3, R, no power', '请回复'],
    ].map((text) => [text, undefined]),
    ...['hf', '恢复', 'START'].map((text) => [text, '_start']),
    ...['DFX', '12', 'Hours of waiting', 'R u there', 'Stopped again', '恢复供电了吗', ''].map((text) => [
      text,
      undefined,
    ]),
  ])('%j is read as %j', (text, expected) => expect(read(text as string)).toEqual(expected));

  test('of an incomplete text, only an opt-out is believed', () => {
    expect([read('DF 37…', true), read('退订，因为…', true), read('…退订', true)]).toEqual([
      undefined,
      '_stop',
      undefined,
    ]);
  });

  test.each([
    [{ ...QUERY, sql: 'SELECT 1' }, 'sql must choose its row by ${account}'],
    [{ ...QUERY, sql: "SELECT '${account}'" }, 'sql must not put quotes'],
    [{ ...QUERY, sql: 'SELECT ${account}, ${mnoth}' }, 'sql has the blank ${mnoth}'],
    [{ ...QUERY, public: true }, 'sql has the blank ${account}'],
    [{ ...QUERY, public: true, arguments: ['account'] }, 'arguments must differ'],
    [{ ...QUERY, source: undefined }, 'source is required'],
    [{ action: 'reply' }, 'text or template is required'],
    [{ action: 'reply', text: 'Hi', url: 'http://127.0.0.1/' }, 'url is not for the action reply'],
  ])('the rule %j is refused', (rule, why) => {
    expect((check(keywordSchema, { words: ['DF'], ...rule }) as Refusal).message).toContain(why);
  });
});

describe('joining', () => {
  const RULE = { withinMs: 5000, receivingSince: -60_000 };
  const ucs2 = (text: string) => Buffer.from(text, 'utf16le').swap16();

  function receiver() {
    const sets = new Map<string, PartSet>();
    const texts: WholeText[] = [];
    const hear = (
      data: Buffer,
      { at = 0, place = [] as number[], consent = false, rule = RULE, to = '95598' } = {},
    ) => {
      const concat = place.length > 0 ? { reference: 7, number: place[0]!, total: place[1]! } : undefined;
      const part = {
        from: '+8613900000001',
        to,
        channel: 'one',
        coding: 8,
        encoding: 'ucs2' as const,
        text: '',
        data,
        at,
        unbrokenSince: 0,
        concat,
      };
      const key = keyOf(part, consent);
      const added = addPart(sets.get(key), { ...part, key }, rule);
      if (added) sets.set(key, added.set);
      texts.push(...(added?.texts ?? []));
    };
    return { sets, hear, read: () => texts.map(({ text }) => text) };
  }

  test('parts cut at any byte make one text, in any order and however often they come', () => {
    const text = '查询😀电费，户号3700001234𠀀。';
    const bytes = ucs2(text);
    const cuts = fc.uniqueArray(fc.integer({ min: 1, max: bytes.length - 1 }), { minLength: 1, maxLength: 5 });
    const property = fc.property(cuts, fc.array(fc.nat(), { minLength: 12, maxLength: 12 }), (at, order) => {
      const ends = [...at.toSorted((a, b) => a - b), bytes.length];
      const twice = [...ends.keys(), ...ends.keys()].map((place, index) => ({ place, rank: order[index]! }));
      const { hear, read } = receiver();
      for (const { place } of twice.sort((a, b) => a.rank - b.rank))
        hear(bytes.subarray(ends[place - 1] ?? 0, ends[place]), { place: [place + 1, ends.length] });
      expect(read()).toEqual([text]);
    });
    fc.assert(property, { seed: 5 });
  });

  test('gaps are marked, and a reference that is used again begins another text', () => {
    const { sets, hear, read } = receiver();
    hear(ucs2('b'), { place: [2, 5] });
    hear(ucs2('d'), { place: [4, 5] });
    expect(textOf([...sets.values()][0]!)).toMatchObject({ text: '…b…d…', incomplete: true });
    for (const [place, letter] of [2, 1, 3, 4, 5].map((one) => [one, 'VWXYZ'[one - 1]!] as const))
      hear(ucs2(letter), { place: [place, 5] });
    expect(read()).toEqual(['…b…d…', 'VWXYZ']);
  });

  test('the same short text is a repeat for a few seconds, or just after a broken link comes back', () => {
    const { hear, read } = receiver();
    const counts = [
      [0, -60_000],
      [5000, -60_000],
      [5001, -60_000],
      [120_000, 119_000],
      [130_000, 119_000],
    ].map(([at, receivingSince]) => {
      hear(ucs2('DF'), { at, rule: { ...RULE, receivingSince: receivingSince! } });
      return read().length;
    });
    expect(counts).toEqual([1, 1, 2, 2, 3]);
  });

  test("a customer's last word on consent is never taken for a repeat", () => {
    const { hear, read } = receiver();
    for (const text of ['TD', 'TD', 'HF', 'TD']) hear(ucs2(text), { consent: true });
    expect(read()).toEqual(['TD', 'HF', 'TD']);
  });

  test('nor is it when the texts go to different service numbers', () => {
    const { hear, read } = receiver();
    for (const [text, to] of [
      ['TD', '1'],
      ['HF', '2'],
      ['TD', '1'],
      ['TD', '2'],
      ['TD', '2'],
    ])
      hear(ucs2(text!), { consent: true, to });
    expect(read()).toEqual(['TD', 'HF', 'TD', 'TD']);
  });

  test('senders are read as carriers write them, and service numbers are not handsets', () => {
    expect(['13900000001', '8613900000001', '447400123456', '10690001234', '9558812345', 'Bank'].map(senderOf)).toEqual(
      ['+8613900000001', '+8613900000001', '+447400123456', '10690001234', '9558812345', 'Bank'],
    );
  });
});

describe('an opt-in after a break', () => {
  /** A story has one change a second, and `|` for the break. */
  function isStale(story: string, category = '', laterMs = 0) {
    const steps = story.split(' ');
    const changes = steps.flatMap((step, second) => {
      const [action, category = '', via = 'keyword'] = step.split(':');
      return step === '|' ? [] : ({ at: second * 1000, action, category, via } as ConsentChange);
    });
    const hearing = { at: steps.length * 1000 + laterMs, unbrokenSince: steps.indexOf('|') * 1000 + laterMs };
    return mayBeStale(category, hearing, changes);
  }

  test.each([
    ['start stop |', '', true],
    ['stop |', '', true],
    ['start | stop', '', true],
    ['stop start | stop', '', true],
    ['start stop::api |', '', true],
    ['stop:offers |', '', true],
    ['stop start:bills |', '', true],
    ['stop subscribe:bills:api |', 'bills', true],
    ['start:bills stop:bills |', 'bills', true],
    ['start:bills unsubscribe:bills:api |', 'bills', true],
    ['|', '', false],
    ['| stop', '', false],
    ['| start stop', '', false],
    ['subscribe:bills:api | stop', '', false],
    ['stop start |', '', false],
    ['stop:offers start |', '', false],
    ['stop:offers |', 'bills', false],
    ['stop start:bills |', 'bills', false],
    ['unsubscribe:bills:api |', '', false],
  ])('after %j, one to %j may be stale: %j', (story, category, stale) => expect(isStale(story, category)).toBe(stale));

  test('the doubt outlasts a long outage, and ends three minutes after it', () => {
    expect([2, 3].map((days) => isStale('start stop |', '', days * 86_400_000))).toEqual([true, false]);
    expect([179_999, 180_000].map((at) => followsBreak({ at, unbrokenSince: 0 }))).toEqual([true, false]);
  });
});
