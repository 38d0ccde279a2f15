// The API's sentences are in English. The common ones are put into Chinese here; a rare one, or a job's own, stays as it is.
import { language } from './texts';

type Phrases = [english: RegExp, chinese: string][];

const FIELDS: Phrases = [
  [/^is required$/, '此项必填'],
  [/^must not be empty$/, '不能为空'],
  [/^must have at most (\d+) characters$/, '不能超过 $1 个字符'],
  [/^must have at least (\d+) characters$/, '至少需要 $1 个字符'],
  [/^must have at most (\d+) items$/, '不能超过 $1 项'],
  [/^must have at least (\d+) items$/, '至少需要 $1 项'],
  [/^must have at least (\d+) different characters$/, '至少需要 $1 种不同的字符'],
  [/^must be at most (\S+)$/, '不能大于 $1'],
  [/^must be at least (\S+)$/, '不能小于 $1'],
  [/^must be from (\S+) to (\S+)$/, '应在 $1 至 $2 之间'],
  [/^must be (\d+) to (\d+) digits$/, '应为 $1 至 $2 位数字'],
  [/^must be (\d+) digits$/, '应为 $1 位数字'],
  [/^must be of type int$/, '应为整数'],
  [/^must be one of: /, '应为以下之一：'],
  [/^must be within (\d+) days$/, '应在 $1 天以内'],
  [/^must be a whole mobile number$/, '请输入完整的手机号'],
  [/^must be an 11-digit Chinese mobile number.*/, '请输入 11 位手机号；境外号码请加 + 和国家代码'],
  [/^must be 1 to 64 letters.*/, '只能包含汉字、字母、数字、点、短横线和下划线，最多 64 个字符'],
  [/^must be a duration such as.*/, '请输入时长，如 2h、30s 或 500ms'],
  [/^must be a host name or an IP address$/, '请输入主机名或 IP 地址'],
  [/^must be an IP address$/, '请输入 IP 地址'],
  [/^must be an IP address.+/, '请输入 IP 地址或网段，如 10.20.0.0/16'],
  [/^must be an http or https address$/, '请输入以 http 或 https 开头的地址'],
  [/^must be printable ASCII$/, '只能包含英文字母、数字和半角符号'],
  [/^must come after from$/, '应晚于开始时间'],
  [/^must not come before from$/, '不能早于起始日期'],
  [/^is needed unless hours, weekdays or dates are given$/, '未填写时段、星期或日期时，此项必填'],
  [/^never overlap the category's hours.*/, '与该类别的发送时段没有交集，将永远无法重发'],
  [/^has the blank (.+?), but the list's columns are (.*); rename one$/s, '含变量 $1，但名单只有这些列：$2'],
  [/^names (".*"), which does not exist$/, '$1 不存在'],
  [/^is used by the pipeline (".*")$/, '正被流水线 $1 使用'],
  [/^is taken by another user$/, '该用户名已存在'],
  [/^is not your password$/, '密码不正确'],
];

const REFUSALS: Phrases = [
  [/^This needs the role .*/, '您的角色无权执行此操作'],
  [/^Send a key as .*/, '登录已失效，请重新登录'],
  [/^Too many wrong passwords\. Try again in (\d+) min$/, '密码错误次数过多，请 $1 分钟后再试'],
  [/^The database is unavailable.*/, '数据库暂时不可用，请稍后重试'],
  [/^Something went wrong on our side.*/, '平台内部错误，详情见日志'],
  [/^There is no (?:such |\w+ with this id).*/, '该记录不存在，或已被删除'],
  [/^There is no (".*") in \S+$/, '$1 不存在，或已被删除'],
  [/^The campaign was changed, started or given another list meanwhile.*/, '该群发刚被修改或启动，请重新查看'],
  [/^The campaign is (?:completed|canceled): .*/, '该群发已结束'],
  [/^The campaign has no recipients.*/, '该群发还没有接收人，请先上传名单'],
  [/^With more than (\d+) recipients, a campaign .*/, '该类别超过 $1 人的群发需由另一人审批'],
  [/^Whoever made or changed a campaign cannot approve it.*/, '创建或修改过该群发的人不能审批，请由另一人操作'],
  [/^The run has (?:ended|succeeded)$/, '本次运行已结束'],
];

/** Why a row of a file is left out. */
const ROWS: Phrases = [
  [/^repeats row (\d+)$/, '与第 $1 行重复'],
  [/^the number is empty;.*/, '号码为空，请补填或删除该行'],
  [/^(.*) is a landline,.*/s, '$1 是固定电话，无法接收短信'],
  [/^(.*) has (\d+) digits where.*/s, '$1 有 $2 位，手机号应为 11 位；境外号码请加 + 和国家代码'],
  [/^(.*) is not a mobile number;.*/s, '$1 不是手机号，请填写 11 位号码'],
  [/^(.*) holds more than one number;.*/s, '$1 含多个号码，请每行只填一个'],
  [
    /^the (?:number|account) (.*) was shortened by Excel,.*/s,
    '$1 已被 Excel 缩写并丢失末位，请将该列设为文本后重新填写',
  ],
  [/^column (.*) is (?:empty|missing)$/s, '$1 列为空'],
  [/^column (.*) is (".*"), which is no value$/s, '$1 列的值 $2 无效'],
  [/^column (.*) makes the text over (\d+) characters$/s, '$1 列使内容超过 $2 字'],
  [/^has (\d+) cells for (\d+) columns;.*/, '该行有 $1 格，而表头为 $2 列；含逗号的内容请加引号'],
];

const RUNS: Phrases = [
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

const ALERTS: Phrases = [
  [/^Most attempts on this channel got no receipt.*/, '该通道的大部分短信没有状态报告，其重发已暂扣'],
  [/^The channel has no link\. Its last error: /, '通道没有连接。最近的错误：'],
  [/^The channel has no link$/, '通道没有连接'],
  [/^The channel's queue is full.*/, '通道队列已满，只接收高优先级短信'],
  [/^(\d+) resends in (\d+) messages \((.*)\) within (\S+)$/, '近 $4 的 $2 条短信重发了 $1 次（$3）'],
  [/^(\d+) out of attempts in (\d+) messages \((.*)\) within (\S+)$/, '近 $4 的 $2 条短信中有 $1 条重发用尽（$3）'],
  [/^(\d+) messages wait for their workflow to start$/, '$1 条短信的工作流尚未启动'],
  [/^The receiver takes no deliveries$/, '接收方持续未能接收推送'],
  [/^Its time, (\S+), passed in an outage.*/, '平台停机期间错过了 $1 的运行，请手动运行'],
  [/^Its campaign waits for approval$/, '其群发正在等待批准'],
  [/^It has not ended within (\S+) of its time$/, '超过计划时间 $1 仍未结束'],
];

const PHRASES = [...FIELDS, ...REFUSALS, ...ROWS, ...RUNS, ...ALERTS];

export function inOwnWords(sentence = ''): string {
  const known = language !== 'en' && PHRASES.find(([english]) => english.test(sentence));
  return known ? sentence.replace(...known) : sentence;
}
