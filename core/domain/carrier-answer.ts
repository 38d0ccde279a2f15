// What a carrier says of the numbers that it was asked to check.
import { Refusal } from './refusal';
import { listed, quoted, refuse } from './sheets/limits';

export const ANSWERS = ['in_service', 'vacant', 'suspended', 'handset_off'] as const;
export type Answer = (typeof ANSWERS)[number];

/** Only whole words count, since 不在网 holds 在网 and "inactive" holds "active". */
const WORDS: Record<Answer, string> = {
  in_service:
    '正常 在网 在網 在用 正常在用 正常使用 正常在网 在网正常 状态正常 使用中 实号 實號 有效 已复机 复机 inservice active normal valid inuse ok live',
  vacant:
    '空号 空號 销号 銷號 已销号 销户 銷戶 已销户 注销 已注销 拆机 已拆机 离网 已离网 不在网 不存在 号码不存在 未启用 无效 vacant unallocated unassigned notinservice outofservice invalid disconnected deactivated canceled cancelled terminated',
  suspended:
    '停机 停機 已停机 欠费 欠费停机 欠費停機 欠停 停机保号 单停 双停 单向停机 双向停机 挂失 挂失停机 暂停 暂停服务 suspended',
  handset_off: '关机 關機 已关机 长期关机 handsetoff switchedoff poweredoff',
};
const ANSWER_OF = new Map(ANSWERS.flatMap((answer) => WORDS[answer].split(' ').map((word) => [word, answer] as const)));

const USUAL_COLUMN =
  /^(?:(?:号码|號碼|手机|用户|当前|在网|使用|运营商|核查|核对|核实|检测|查询|反馈)*(?:状态|狀態|结果|結果)|(?:number|line|carrier|check)?(?:status|state|result|answer))$/;

const bare = (text: string): string =>
  text
    .slice(0, 100)
    .normalize('NFKC')
    .toLowerCase()
    .replace(/[\s\p{Cf}*:.。_-]/gu, '');

export function readAnswer(cell: string): { answer: Answer } | { reason: string } {
  const answer = ANSWER_OF.get(bare(cell));
  if (answer) return { answer };
  const cure = 'write 正常, 空号 or 停机 (in service, vacant or suspended)';
  return { reason: cell ? `the status ${quoted(cell)} is not a known word; ${cure}` : `the status is empty; ${cure}` };
}

/** The place of the one column with a usual name for the answer. */
export function findAnswerColumn(columns: string[]): number {
  const [found, ...others] = columns.filter((name) => USUAL_COLUMN.test(bare(name).replace(/\([^()]*\)/g, '')));
  if (found === undefined) {
    throw refuse(
      `has no status column among ${listed(columns)}; head it "状态" or "status", or name it with statusColumn`,
    );
  }
  if (others.length > 0) throw Refusal.of('statusColumn', `is needed to choose among ${listed([found, ...others])}`);
  return columns.indexOf(found);
}
