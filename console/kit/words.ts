// The API's reasons and causes, in plain words.
import type { Message } from './tags';
import { defineTexts, type Translate } from './texts';

type Reason = NonNullable<Message['reason'] | Message['attempts'][number]['cause']> | 'unclassified';

export const reasonText = defineTexts<Reason>({
  handset_off: ['Handset off or out of reach', '关机或不在服务区'],
  suspended: ['Number suspended', '号码已停机'],
  vacant: ['Number not in use', '空号'],
  blacklisted: ["On the carrier's blacklist", '在运营商黑名单中'],
  carrier: ["Fault in the carrier's network", '运营商网络故障'],
  platform: ['Not all parts could be sent', '部分分片未能发出'],
  unclassified: ['Failed with a code that no table lists', '失败代码未归类'],
  undeliverable: ['Every attempt failed', '多次发送均未送达'],
  unconfirmed: ['No receipt; it may have arrived', '无状态报告，可能已送达'],
  refused: ['Refused by the carrier', '被运营商拒收'],
  expired: ['Expired before it could be delivered', '超过有效期仍未送达'],
  blocked: ['Number on the block list', '号码在屏蔽名单中'],
  barred: ['Number barred after repeated failures', '号码因多次失败被停发'],
  capped: ['Too many messages to this number', '超过该号码的发送上限'],
  opted_out: ['The customer opted out', '客户已退订'],
  not_subscribed: ['The customer has not subscribed', '客户未订阅'],
  requested: ['Canceled on request', '已按要求取消'],
  superseded: ['Replaced by a newer notice', '已被更新的通知取代'],
  campaign_canceled: ['Its campaign was canceled', '所属群发已取消'],
  receipts_broken: ["Resend held: the channel's receipts are broken", '通道状态报告异常，重发已暂扣'],
  restored: ['Held after a restore: it may have gone already', '数据库恢复后暂扣，可能已发送过'],
  on_hold: ['Stopped by a hold', '已被暂扣'],
  no_channel: ['No channel serves this number', '没有可发送此号码的通道'],
  channel_down: ['Its channels are down', '可用通道均已断开'],
}) as Translate<string>;
