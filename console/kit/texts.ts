import { IntlMessageFormat } from 'intl-messageformat';

export type Language = 'en' | 'zh-CN';

const STORED = 'postrider.language';

/** Fixed while the page lives, so that texts can be used anywhere, in constants too. */
export const language: Language = (localStorage.getItem(STORED) ?? navigator.language).startsWith('zh')
  ? 'zh-CN'
  : 'en';

export function switchLanguage(): void {
  localStorage.setItem(STORED, language === 'en' ? 'zh-CN' : 'en');
  location.reload();
}

export type Text = readonly [english: string, chinese: string];
export type Translate<Key> = (key: Key, values?: Record<string, string | number>) => string;

/** Texts are in ICU message format. To cover one of the API's enumerations in full, give it as `Key`. */
export function defineTexts<Key extends string>(texts: Record<Key, Text>): Translate<Key> {
  const formats = new Map<Key, IntlMessageFormat>();
  return (key, values) => {
    // A newer server can name a state that an open page has no words for.
    if (!Object.hasOwn(texts, key)) return key;
    const text = texts[key][language === 'en' ? 0 : 1];
    if (!values) return text;
    if (!formats.has(key)) formats.set(key, new IntlMessageFormat(text, language, undefined, { ignoreTag: true }));
    return formats.get(key)!.format(values) as string;
  };
}

export const common = defineTexts({
  cancel: ['Cancel', '取消'],
  back: ['Go back', '返回'],
  close: ['Close', '关闭'],
  save: ['Save', '保存'],
  saved: ['Saved', '已保存'],
  done: ['Done', '操作成功'],
  edit: ['Edit', '编辑'],
  add: ['Add', '添加'],
  delete: ['Delete', '删除'],
  search: ['Search', '查询'],
  clear: ['Clear filters', '清空条件'],
  export: ['Export CSV', '导出 CSV'],
  retry: ['Try again', '重试'],
  previous: ['Previous', '上一页'],
  next: ['Next', '下一页'],
  name: ['Name', '名称'],
  status: ['Status', '状态'],
  time: ['Time', '时间'],
  number: ['Number', '手机号'],
  text: ['Text', '内容'],
  category: ['Category', '类别'],
  channel: ['Channel', '通道'],
  carrier: ['Carrier', '运营商'],
  client: ['Sender', '接入方'],
  required: ['This is needed', '此项必填'],
  loading: ['Loading', '加载中'],
  empty: ['Nothing here yet', '暂无数据'],
  failed: ['That did not work', '操作未成功'],
  notLoaded: ['This could not be loaded', '加载失败'],
  stale: ['These figures are out of date', '数据未能更新，以下为此前的结果'],
  unreachable: ['The platform does not answer. Check the connection.', '平台无响应，请检查网络连接。'],
  workflow: ['Workflow in Temporal', '在 Temporal 中查看工作流'],
  touchesAtMost: [
    '{count, plural, one {This affects at most # message.} other {This affects at most # messages.}}',
    '最多影响 {count, number} 条短信。',
  ],
  followedUp: [
    '{count, plural, one {# is} other {# are}} left out, because a follow-up campaign has already tried again.',
    '另有 {count, number} 条已由跟进群发再次发送，不会重发。',
  ],
  touches: [
    '{count, plural, =0 {No messages are affected now.} one {This affects # message.} other {This affects # messages.}}',
    '{count, plural, =0 {当前没有短信受影响。} other {将影响 # 条短信。}}',
  ],
});

export const REQUIRED = [{ required: true, message: common('required') }];
