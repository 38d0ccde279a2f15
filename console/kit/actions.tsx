import { useMutation, type MutateOptions } from '@tanstack/react-query';
import { App, Button, type ButtonProps, type FormInstance } from 'antd';
import { useRef, type ReactNode } from 'react';
import { ApiError, refresh } from './api';
import { inOwnWords } from './chinese';
import { useCan, type Role } from './me';
import { explain } from './states';
import { common } from './texts';

interface ActionOptions {
  /** Shown when it has worked. */
  done?: string;
  /** A refusal that names one of its fields is shown under that field. */
  form?: FormInstance;
}

function showInForm(form: FormInstance | undefined, error: unknown): boolean {
  if (!form || !(error instanceof ApiError)) return false;
  const drawn = form.getFieldsError().map(({ name }) => name);
  const faults = (error.problem.errors ?? []).flatMap(({ field, message }) =>
    drawn
      .filter((name) => `${field}.`.startsWith(`${name.join('.')}.`))
      .map((name) => ({ name, errors: [inOwnWords(message)] })),
  );
  form.setFields(faults);
  return faults.length > 0;
}

/** A change: `mutate` runs it, shows how it went, and reads the screen's data again. It never runs twice at once. */
export function useAction<Input = void>(run: (input: Input) => Promise<unknown>, { done, form }: ActionOptions = {}) {
  const { message, notification } = App.useApp();
  // A second click can come before `isPending` has been drawn.
  const isBusy = useRef(false);
  const action = useMutation({
    mutationFn: run,
    onSuccess: () => void (done && message.success(done)),
    onError(error) {
      if (!showInForm(form, error)) notification.error({ title: common('failed'), description: explain(error) });
    },
    onSettled() {
      isBusy.current = false;
      void refresh();
    },
  });
  function mutate(input: Input, options?: MutateOptions<unknown, Error, Input>): void {
    if (isBusy.current) return;
    isBusy.current = true;
    action.mutate(input, options);
  }
  return { ...action, mutate };
}

export interface Question {
  title: string;
  detail?: ReactNode;
  /** The messages that it touches. */
  count?: number;
  /** The messages that it leaves out, since a follow-up has gone to their customers. */
  followedUp?: number;
  /** It may touch fewer. */
  atMost?: boolean;
  /** Names the deed, on the button that does it. */
  ok: ReactNode;
  danger?: boolean;
}

export function useConfirm(): (question: Question) => Promise<boolean> {
  const { modal } = App.useApp();
  return async ({ title, detail, count, followedUp, atMost, ok, danger = true }) =>
    await modal.confirm({
      title,
      content: (
        <>
          {count !== undefined && (
            <p className="touches">{common(atMost && count ? 'touchesAtMost' : 'touches', { count })}</p>
          )}
          {!!followedUp && <p>{common('followedUp', { count: followedUp })}</p>}
          {detail}
        </>
      ),
      okText: ok,
      okButtonProps: { danger },
      cancelText: common('back'),
      focusable: { autoFocusButton: 'cancel' },
    });
}

export type Counted = Pick<Question, 'count' | 'followedUp'>;

interface ActionButtonProps extends ButtonProps {
  run: () => Promise<unknown>;
  done?: string;
  /** Asks first. A `count` that is a function is called at the click, so that it is fresh. */
  confirm?: Pick<Question, 'title' | 'detail' | 'atMost'> & { count?: number | (() => Promise<number | Counted>) };
  /** Lesser roles do not see the button. */
  needs?: Role;
}

export function ActionButton({ run, done, confirm, needs = 'operator', ...button }: ActionButtonProps) {
  const ask = useConfirm();
  const { message } = App.useApp();
  // The page goes on refreshing behind the question. What is done must be what was asked about, as of the click.
  const action = useAction(async (clicked: Pick<ActionButtonProps, 'run' | 'confirm'>) => {
    const { run, confirm } = clicked;
    if (confirm) {
      const counted = typeof confirm.count === 'function' ? await confirm.count() : confirm.count;
      const { count, followedUp }: Counted = typeof counted === 'object' ? counted : { count: counted };
      if (!(await ask({ ...confirm, count, followedUp, ok: button.children, danger: !!button.danger }))) return;
    }
    await run();
    if (done) message.success(done);
  });
  if (!useCan(needs)) return null;
  return <Button {...button} loading={action.isPending} onClick={() => action.mutate({ run, confirm })} />;
}

/** The look of a button in a table's row. */
export const IN_ROW = { type: 'link', size: 'small' } as const;
