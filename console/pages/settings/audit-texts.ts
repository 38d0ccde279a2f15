import { defineTexts, language } from '../../kit';

const KINDS = {
  sessions: ['Sign-in', '登录'],
  'look-ups': ['Customer look-up', '查询客户'],
  exports: ['Export', '导出'],
  users: ['User', '用户'],
  keys: ['Key', '管理密钥'],
  messages: ['Message', '短信'],
  bulk: ['Many messages', '批量操作'],
  campaigns: ['Campaign', '群发'],
  holds: ['Hold', '暂扣'],
  channels: ['Channel', '通道'],
  categories: ['Category', '类别'],
  'forbidden-periods': ['Forbidden period', '禁发期'],
  templates: ['Template', '模板'],
  'receipt-codes': ['Receipt codes', '状态码表'],
  'alert-rules': ['Alert rules', '告警规则'],
  clients: ['Client', '接入方'],
  webhooks: ['Webhook', '回调'],
  sources: ['Source', '数据源'],
  pipelines: ['Pipeline', '流水线'],
  runs: ['Run', '流水线运行'],
  keywords: ['Keyword', '关键词'],
  'inbound-rules': ['Inbound rules', '上行规则'],
  subscriptions: ['Subscriptions', '订阅'],
  'opt-outs': ['Opt-out', '退订'],
  numbers: ['Number', '号码'],
  prefixes: ['Prefix', '号段'],
  retention: ['Retention', '保留期限'],
  archives: ['Archive', '归档'],
  restore: ['Hold after a restore', '恢复后暂扣'],
  temporal: ['Temporal UI', 'Temporal 界面'],
} as const;

export const AUDIT_KINDS: string[] = Object.keys(KINDS);
export const kindText = defineTexts<string>(KINDS);

const deedText = defineTexts<string>({
  put: ['saved', '保存'],
  create: ['created', '创建'],
  edit: ['edited', '编辑'],
  delete: ['deleted', '删除'],
  start: ['started', '启动'],
  pause: ['paused', '暂停'],
  resume: ['resumed', '恢复'],
  cancel: ['canceled', '取消'],
  approve: ['approved', '审核通过'],
  retire: ['retired', '停用'],
  test: ['tested', '测试'],
  upload: ['list uploaded', '上传名单'],
  schedule: ['scheduled', '调整时间'],
  import: ['imported', '导入'],
  retry: ['sent again', '重发'],
  release: ['released', '放行'],
  drop: ['dropped', '放弃'],
  skip: ['step skipped', '跳过步骤'],
  reset: ['reset', '重置'],
  replay: ['replayed', '重放'],
  rotate: ['new secret', '更换密钥'],
  signal: ['signal sent', '发送信号'],
  password: ['password set', '设置密码'],
  'keys.create': ['key made', '生成密钥'],
  'keys.delete': ['key revoked', '吊销密钥'],
  bar: ['barred', '停发'],
  block: ['blocked', '屏蔽'],
  lift: ['bar lifted', '解除停发'],
  archive: ['archiving asked for', '申请归档'],
  restore: ['restore asked for', '申请恢复'],
  erase: ['personal data erased', '删除个人数据'],
  answers: ["carrier's answer imported", '导入运营商反馈'],
  page: ['page of its list sent', '上传名单分页'],
  report: ['report downloaded', '下载报告'],
  rejects: ['rejected rows downloaded', '下载无效行'],
  backfill: ['backfilled', '补跑'],
  event: ['event posted', '收到事件'],
  change: ['changed', '修改'],
  'cancel.done': ['cancel finished', '取消完成'],
  'retry.done': ['resend finished', '重发完成'],
  'release.done': ['release finished', '放行完成'],
  'drop.done': ['drop finished', '放弃完成'],
  review: ['reviewed', '月度复核'],
});

const sessionText = defineTexts<string>({
  start: ['Signed in', '登录'],
  end: ['Signed out', '退出登录'],
  refuse: ['Wrong password', '密码错误'],
});

/** What has no words here is shown as the API names it. */
export function actionText(action: string): string {
  const [kind = '', ...rest] = action.split('.');
  const deed = rest.join('.');
  if (kind === 'sessions') return sessionText(deed);
  return deed ? [kindText(kind), deedText(deed)].join(language === 'en' ? ': ' : '：') : kindText(kind);
}
