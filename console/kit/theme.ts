import type { ThemeConfig } from 'antd';

/** What a colour means is the same in tags, bars and charts. */
export const COLORS = {
  busy: '#2563eb',
  good: '#15915a',
  warn: '#d98306',
  bad: '#d92d3a',
  idle: '#98a2b3',
  waiting: '#7c5cdb',
};
export type Tone = keyof typeof COLORS;

export const theme: ThemeConfig = {
  hashed: false,
  // The rules come from a style sheet, and only these values are worked out in the browser.
  zeroRuntime: true,
  token: {
    colorPrimary: COLORS.busy,
    colorInfo: COLORS.busy,
    colorLink: COLORS.busy,
    colorSuccess: COLORS.good,
    colorWarning: COLORS.warn,
    colorError: COLORS.bad,
    colorSuccessBg: '#ecf9f1',
    colorSuccessBorder: '#b5e4c9',
    colorText: '#1a2233',
    colorTextSecondary: '#5b6678',
    colorTextDescription: '#5b6678',
    colorTextTertiary: '#6b7688',
    colorTextPlaceholder: '#828c9d',
    colorBgMask: 'rgba(17, 28, 51, 0.35)',
    colorBgLayout: '#f5f6f9',
    colorBorderSecondary: '#e6e9ef',
    borderRadius: 6,
    motion: !matchMedia('(prefers-reduced-motion: reduce)').matches,
    fontFamily:
      "-apple-system, BlinkMacSystemFont, 'Segoe UI', Roboto, 'Noto Sans', 'PingFang SC', 'Microsoft YaHei', 'Noto Sans CJK SC', sans-serif",
  },
  components: {
    Button: { primaryShadow: 'none', dangerShadow: 'none', defaultShadow: 'none' },
    Card: { headerFontSize: 15, headerHeight: 48, headerPadding: 16, bodyPadding: 16 },
    Segmented: { trackBg: '#e9ecf2' },
    Table: {
      headerBg: '#f9fafc',
      headerColor: '#5b6678',
      headerSplitColor: 'transparent',
      cellPaddingBlockMD: 9,
      cellPaddingInlineMD: 12,
    },
  },
};
