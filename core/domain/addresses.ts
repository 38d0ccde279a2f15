// Network addresses: those that we refuse to call, and those that a client may call from.
import { BlockList, isIP } from 'node:net';
import { z } from 'zod';
import { textSchema } from './names';

const familyOf = (address: string): 'ipv4' | 'ipv6' => (isIP(address) === 4 ? 'ipv4' : 'ipv6');

/** A test for being in one of some addresses or CIDR blocks. An IPv4 block also holds its IPv6-mapped form. */
export function within(blocks: readonly string[]): (address: string) => boolean {
  const list = new BlockList();
  for (const block of blocks) {
    const [network = '', prefix] = block.split('/');
    if (prefix === undefined) list.addAddress(network, familyOf(network));
    else list.addSubnet(network, Number(prefix), familyOf(network));
  }
  return (address) => {
    const bare = address.replace(/%.*/, '');
    return isIP(bare) !== 0 && list.check(bare, familyOf(bare));
  };
}

export const blockSchema = z.union([z.ipv4(), z.cidrv4(), z.ipv6(), z.cidrv6()], {
  error: 'must be an IP address, or a block such as 10.20.0.0/16',
});

/** Where clouds hand out a machine's credentials. No receiver lives there. */
export const isLinkLocal = within([
  '169.254.0.0/16',
  'fe80::/10',
  // The IPv4 block in its compatible, translated and NAT64 forms.
  '::a9fe:0/112',
  '::ffff:0:a9fe:0/112',
  '64:ff9b::a9fe:0/112',
  // Alibaba Cloud, and Amazon over IPv6, keep that service outside the link-local blocks.
  '100.100.100.200',
  'fd00:ec2::254',
]);

/** The URL parser has already turned every spelling of an address, such as one long number, into the usual one. */
export const namesLinkLocal = ({ hostname }: URL): boolean => isLinkLocal(hostname.replace(/^\[|\]$/g, ''));

/** The address of a business system that we call. */
export const receiverUrlSchema = textSchema(2000)
  .refine((text) => /^https?:\/\//i.test(text) && URL.canParse(text), {
    error: 'must be an http or https address',
    abort: true,
  })
  .refine((text) => !namesLinkLocal(new URL(text)), 'must not be a link-local address')
  // It would be shown in every reply, export and audit entry.
  .refine((text) => !new URL(text).username && !new URL(text).password, 'must not hold a user name or a password');
