import { defineTexts } from '../kit/texts';

export const t = defineTexts({
  tagline: ['Every notice once, urgent first.', '通知不遗漏、不重复，紧急优先。'],
  signIn: ['Sign in', '登录'],
  name: ['User name', '用户名'],
  password: ['Password', '密码'],
  forgotten: ['Forgot your password? Ask an administrator for a new link.', '忘记密码？请向管理员索取新的一次性链接。'],
  firstTime: [
    'On a new platform, open the link that it printed when it started.',
    '首次使用时，请打开平台启动时输出的链接。',
  ],
  wrongPassword: ['The name or the password is wrong.', '用户名或密码错误。'],
  tooMany: [
    'Too many wrong passwords. Try again in {minutes} min, or from a browser that you have signed in with before.',
    '密码错误次数过多。请 {minutes} 分钟后再试，或改用曾经登录过的浏览器。',
  ],
  first: ['Become the first administrator', '创建首位管理员'],
  ownName: [
    'Your own name, such as li.ming. The audit log goes by it.',
    '请使用本人姓名，如 li.ming，审计日志按此记录。',
  ],
  choose: ['Choose your password', '设置密码'],
  newPassword: ['New password', '新密码'],
  length: ['At least 12 characters. A few words do well.', '至少 12 个字符，建议使用一句容易记住的话。'],
  tooShort: ['It must have at least 12 characters', '至少需要 12 个字符'],
  again: ['New password again', '再次输入新密码'],
  differs: ['The two passwords differ', '两次输入的密码不一致'],
  enter: ['Save and sign in', '保存并登录'],
  expired: ['This link no longer works', '链接已失效'],
  expiredHint: [
    'It has been used, or has expired. Ask an administrator for a new one.',
    '该链接已被使用或已过期，请向管理员索取新的链接。',
  ],
  toSignIn: ['Go to the sign-in page', '前往登录'],
  change: ['Change password', '修改密码'],
  current: ['Present password', '当前密码'],
  changeHint: ['You will be signed out everywhere else.', '修改后，其他设备上的登录将全部失效。'],
  changed: ['Your password has been changed', '密码已修改'],
});
