import { useMutation } from '@tanstack/react-query';
import { App, Button, type ButtonProps, type FormInstance } from 'antd';
import type { ReactNode } from 'react';
import { ApiError, refresh } from './api';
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
    drawn.filter((name) => `${field}.`.startsWith(`${name.join('.')}.`)).map((name) => ({ name, errors: [message] })),
  );
  form.setFields(faults);
  return faults.length > 0;
}

/** A change: `mutate` runs it, shows how it went, and reads the screen's data again. */
export function useAction<Input = void>(run: (input: Input) => Promise<unknown>, { done, form }: ActionOptions = {}) {
  const { message, notification } = App.useApp();
  return useMutation({
    mutationFn: run,
    onSuccess: () => void (done && message.success(done)),
    onError(error) {
      if (!showInForm(form, error)) notification.error({ title: common('failed'), description: explain(error) });
    },
    onSettled: () => void refresh(),
  });
}

export interface Question {
  title: string;
  detail?: ReactNode;
  /** The messages that it touches. */
  count?: number;
  /** Names the deed, on the button that does it. */
  ok: ReactNode;
  danger?: boolean;
}

export function useConfirm(): (question: Question) => Promise<boolean> {
  const { modal } = App.useApp();
  return async ({ title, detail, count, ok, danger = true }) =>
    await modal.confirm({
      title,
      content: (
        <>
          {count !== undefined && <p className="touches">{common('touches', { count })}</p>}
          {detail}
        </>
      ),
      okText: ok,
      okButtonProps: { danger },
      cancelText: common('back'),
      focusable: { autoFocusButton: 'cancel' },
    });
}

interface ActionButtonProps extends ButtonProps {
  run: () => Promise<unknown>;
  done?: string;
  /** Asks first. A `count` that is a function is called at the click, so that it is fresh. */
  confirm?: Pick<Question, 'title' | 'detail'> & { count?: number | (() => Promise<number>) };
  /** Lesser roles do not see the button. */
  needs?: Role;
}

export function ActionButton({ run, done, confirm, needs = 'operator', ...button }: ActionButtonProps) {
  const ask = useConfirm();
  const action = useAction(run, { done });
  const asking = useAction(async () => {
    const count = typeof confirm?.count === 'function' ? await confirm.count() : confirm?.count;
    const question = { title: '', ...confirm, count, ok: button.children, danger: !!button.danger };
    void ask(question).then((agreed) => agreed && action.mutate());
  });
  if (!useCan(needs)) return null;
  return (
    <Button
      {...button}
      loading={asking.isPending || action.isPending}
      onClick={() => (confirm ? asking : action).mutate()}
    />
  );
}
