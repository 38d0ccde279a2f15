// The API gives a run's reason as an English sentence. The platform's own are put in Chinese here; a job's stay as they are.
import { language } from '../../kit';

const CHINESE: [RegExp, string][] = [
  [/^Failed at (.+)/, '在 $1 失败'],
  [/^Canceled by (.+)/, '已由 $1 取消'],
  [/^Skipped by (.+)/, '已由 $1 跳过'],
  [/^Disabled$/, '已停用'],
  [/^missed$/, '因平台停机错过了运行时间'],
  [/^Waits for another run of this pipeline to end/, '等待本流水线的另一次运行结束'],
  [/^Waits for (\S+) to succeed/, '等待 $1 运行成功'],
  [/^Waits for data/, '等待数据'],
  [/^The data did not arrive within (\w+)/, '$1 内未等到数据'],
  [/^Waits for approval: (\S+) rows are fewer than (\S+)/, '等待批准：共 $1 行，少于 $2 行'],
  [/^Waits for approval: (\S+) rows are more than (\S+)/, '等待批准：共 $1 行，多于 $2 行'],
  [/^Waits for approval: the run is over (\S+) old/, '等待批准：距发起已超过 $1'],
  [/^Waits for approval: the run is part of a backfill/, '等待批准：本次运行属于补跑'],
  [/^Waits for approval: /, '等待批准：'],
];

export function inWords(reason: string | undefined): string | undefined {
  const known = language !== 'en' && CHINESE.find(([pattern]) => pattern.test(reason ?? ''));
  return known ? reason?.replace(...known) : reason;
}
