import { Nothing } from '../kit/states';

export default function SignIn() {
  return <Nothing text="Sign in" />;
}
