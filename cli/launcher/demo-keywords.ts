// The demo's self-service queries, on made-up accounts in its billing database.
import type { ApiClient } from '../client';
import { runSql } from './demo-pipeline';

const SAMPLE = `
CREATE TABLE IF NOT EXISTS accounts AS SELECT * FROM (VALUES
  ('3700001234', 218, 1862, '工商银行', '6021', 5),
  ('3700005678', 436, 3105, '建设银行', '4417', 12),
  ('3700009012', 95, 640, NULL, NULL, 20)
) AS sample (account, last_month_kwh, year_kwh, bank, card, reading_day);
CREATE TABLE IF NOT EXISTS tiers AS SELECT * FROM (VALUES
  (1, int4range(0, 2521), 0.5469), (2, int4range(2521, 4801), 0.5969), (3, int4range(4801, NULL), 0.8469)
) AS sample (tier, kwh, price);
CREATE TABLE IF NOT EXISTS questions AS SELECT * FROM (VALUES
  ('', '请发送WT加主题，如“WT 缴费”。主题有：缴费、停电、过户、发票。'),
  ('缴费', '您可通过银行代扣、手机应用或到营业厅缴纳电费。'),
  ('停电', '请先检查室内空气开关是否跳闸；如邻居也停电，请拨打95598报修。'),
  ('过户', '请携带身份证和房产证明，结清电费后到营业厅办理过户。'),
  ('发票', '电费结清后，可在手机应用或营业厅开具电子发票。')
) AS sample (topic, answer)`;

const PRICED = 'FROM accounts JOIN tiers ON kwh @> year_kwh WHERE account = ${account}';
const CHARGE = 'round(last_month_kwh * price, 2) AS yuan';
const query = { action: 'query', source: 'demo-billing' };

const KEYWORDS = {
  charges: {
    ...query,
    words: ['DF', '电费', '电量'],
    description: '电量电费',
    sql: `SELECT last_month_kwh AS kwh, ${CHARGE} ${PRICED}`,
    text: '户号${account}上月用电${kwh}度，电费${yuan}元。',
  },
  'direct-debit': {
    ...query,
    words: ['DK', '代扣'],
    description: '银行代扣',
    sql: `SELECT bank, card, ${CHARGE} ${PRICED} AND bank IS NOT NULL`,
    text: '户号${account}已通过${bank}尾号${card}的账户代扣上月电费${yuan}元。',
    notFound: '该户号未办理银行代扣。',
  },
  'reading-day': {
    ...query,
    words: ['CB', '抄表'],
    description: '抄表例日',
    sql: 'SELECT reading_day AS day FROM accounts WHERE account = ${account}',
    text: '户号${account}的抄表例日为每月${day}日。',
  },
  'tariff-tier': {
    ...query,
    words: ['JT', '阶梯'],
    description: '阶梯电价',
    sql: `SELECT year_kwh AS kwh, tier, price ${PRICED}`,
    text: '户号${account}本年累计用电${kwh}度，处于第${tier}档，每度${price}元。',
  },
  questions: {
    ...query,
    words: ['WT', '问题'],
    description: '常见问题',
    public: true,
    arguments: ['topic'],
    sql: "SELECT answer FROM questions WHERE strpos(coalesce(${topic}::text, ''), topic) > 0 ORDER BY length(topic) DESC",
    text: '${answer}',
  },
  subscribe: {
    action: 'subscribe',
    words: ['DY', '订阅'],
    description: '订阅账单',
    category: 'bill',
    text: '您已订阅户号${account}的电费账单。',
  },
};

const BINDINGS = [
  ['13900000001', '3700001234'],
  ['18600000001', '3700005678'],
  ['18900000001', '3700005678'],
  ['18900000001', '3700009012'],
];

export async function configureDemoKeywords(api: ApiClient, billingUrl: string): Promise<void> {
  await runSql(billingUrl, (client) => client.query(SAMPLE));
  await api.call('POST', '/v1/settings/apply', { keywords: KEYWORDS });
  for (const [number, account] of BINDINGS) {
    await api.call('POST', '/v1/subscriptions', { number, account, category: 'bill', evidence: 'Sample data' });
  }
}
