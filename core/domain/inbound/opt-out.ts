// Tells a wish to opt out from other talk of it. Only words that leave the wish as it is may stand before it, so no
// list of negations has to be complete: 我要退订 is one, and 不要退订 is not.

const PLAIN = /^(退订|退訂|取消订阅|取消訂閱|拒收)/;
const SHORT = /^(TD|STOP|UNSUBSCRIBE|R)+$/;

/** Politeness, intent, and the "reply" that people copy from a notice. */
const PADDING =
  /(以[后後])?(不要|别|別)再?(给我)?[发發]了|我们|我|[想需]?要|想|申请|请|請|帮忙?|给|麻烦|回[复覆]?|马上|立即|赶紧|全部|所有|都|短信|确[认定]|谢谢|[你您]好|PLEASE|PLS|REPLY|THANKS|IWANTTO|NOW/g;

/** A question about it, a condition, or a regret. 以后别发了 is none of these. */
const DOUBT =
  /[吗嗎么麼呢咋啥哪]|怎|如何|是否|能否|可否|[能可是]不[能可是]|方[法式]|流程|[后後](?!请?(不要|[别別])再?(给我)?[发發])|的话|[错錯误誤]|\b(HOW|WHY|WHAT)\b/;
/** A how with no subject of its own is about the clause before it: 退订，怎么操作. */
const ASKS_HOW = /^(问|一下|那|应?该|这个)*(怎[么样]|如何)(弄|办理?|做|操作|退订?)?[呢啊呀]?$/;

const CLAUSE = /[^,.;!?。、\n]+[?]?/g;

const lettersOf = (text: string): string => text.replace(/[^\p{L}\p{N}]/gu, '');
const bare = (words: string): string => lettersOf(words).replace(PADDING, '');
const isDoubtful = (clause: string): boolean => clause.endsWith('?') || DOUBT.test(clause);

/**
 * `text` has its full-width forms narrowed. `begins` says that its first word is TD, STOP or the like, which other
 * words may follow. Of a text that lacks a part, only that beginning is believed.
 */
export function optsOut(text: string, { begins, incomplete }: { begins: boolean; incomplete: boolean }): boolean {
  const upper = text.toUpperCase();
  const clauses = (upper.match(CLAUSE) ?? []).filter(lettersOf);
  if (clauses.slice(1).some((clause) => ASKS_HOW.test(bare(clause)))) return false;
  if (begins && !isDoubtful(clauses[0] ?? '')) return true;
  if (incomplete) return false;

  return clauses.some((clause) => {
    if (isDoubtful(clause)) return false;
    const words = bare(clause);
    // A lone R means it only where nothing else is said.
    if (words === 'R') return SHORT.test(bare(upper));
    return SHORT.test(words) || PLAIN.test(words.replace(/^(TD|R)/, ''));
  });
}
