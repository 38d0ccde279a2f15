// Wireshark's dissectors as a second opinion on our bytes. CI sets REQUIRE_TSHARK, so that these cannot be skipped there.
import { execFileSync, spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { protocolOf } from '../../core/carriers/line';
import { faceOf } from '../../core/carriers/simulator/simulator';
import { cleanUp, partsOf, settingsOf } from './helpers';

const runs =
  Boolean(process.env.REQUIRE_TSHARK) || ['tshark', 'text2pcap'].every((tool) => !spawnSync(tool, ['-v']).error);
if (!runs)
  console.warn("Skipped: Wireshark's check of our packets needs tshark and text2pcap (apt-get install tshark).");

/** The fields that Wireshark finds in each frame. */
function dissect(name: string, frames: Buffer[]): Record<string, string>[] {
  const dir = mkdtempSync(path.join(os.tmpdir(), 'postrider-'));
  cleanUp(() => rmSync(dir, { recursive: true }));
  const [dump, capture] = [path.join(dir, 'dump.txt'), path.join(dir, 'capture.pcapng')];
  writeFileSync(dump, frames.map((frame) => `000000 ${frame.toString('hex').replace(/../g, '$& ')}\n`).join(''));
  execFileSync('text2pcap', ['-T', '40000,7890', dump, capture], { stdio: 'pipe' });
  const pdml = execFileSync('tshark', ['-n', '-r', capture, '-d', `tcp.port==7890,${name}`, '-T', 'pdml'], {
    encoding: 'utf8',
    stdio: 'pipe',
  });
  expect(pdml).not.toContain('_ws.malformed');
  return pdml
    .split('<packet>')
    .slice(1)
    .map((one) =>
      Object.fromEntries(
        [...one.matchAll(new RegExp(`name="${name}\\.([\\w.]+)".*? show="(.*?)"`, 'g'))].map(([, field, value]) => [
          field,
          value,
        ]),
      ),
    );
}

/** A login, a long message's part, the acknowledgement of its report, a heartbeat and an exit; then the report. */
function session(settings: any) {
  const [protocol, face] = [protocolOf(settings), faceOf({ protocol: settings.protocol })];
  const submit = protocol.submit(partsOf('电'.repeat(71), { priority: 'high', validityMs: 3_600_000 })[1]!);
  const report = face.receipt((face.read(submit) as any).part, 'ba52064134fd0001', 'delivered');
  face.stamp(report, 9);
  const [bind, keepAlive, unbind] = [protocol.bind('both'), protocol.keepAlive!(), protocol.unbind()];
  [bind, submit, keepAlive, unbind].forEach((request, index) => protocol.stamp(request, index + 1));
  return [bind, submit, protocol.acknowledge(report, true), keepAlive, unbind, report];
}

(runs ? describe : describe.skip)('tshark reads', () => {
  afterEach(() => jest.restoreAllMocks());

  test('CMPP 3.0', () => {
    jest.spyOn(Date, 'now').mockReturnValue(Date.parse('2027-03-01T00:00:00+08:00'));
    const found = dissect('cmpp', session(settingsOf({ protocol: 'cmpp3', account: '901234', serviceId: 'BILL' })));
    expect(found).toMatchObject([
      { Total_Length: '39', 'connect.Source_Addr': '901234', Version: '03.00', 'connect.Timestamp': '03/01 00:00:00' },
      {
        Total_Length: '209',
        Command_Id: '0x00000004',
        Sequence_Id: '2',
        'submit.Pk_total': '2',
        'submit.Pk_number': '2',
        'submit.Registered_Delivery': '1',
        'submit.Msg_level': '9',
        // Wireshark's own spellings.
        Servicd_Id: 'BILL',
        'submit.Valld_Time': '270301010000032+',
        'submit.Fee_UserType': '2',
        TP_udhi: '1',
        Msg_Fmt: '8',
        'submit.Msg_src': '901234',
        'submit.FeeType': '01',
        'submit.FeeCode': '000000',
        'submit.Src_Id': '95598',
        'submit.DestUsr_tl': '1',
        Dest_terminal_Id: '13900000001',
        Msg_Length: '14',
      },
      { Command_Id: '0x80000005', Sequence_Id: '9', Msg_Id: '0xc000000000000001', 'deliver_resp.Result': '0' },
      { Total_Length: '12', Command_Id: '0x00000008' },
      { Total_Length: '12', Command_Id: '0x00000002' },
      {
        Msg_Id: '0xba52064134fd0001',
        Msg_Length: '71',
        'deliver.Report.Status': 'DELIVRD',
        Dest_terminal_Id: '13900000001',
      },
    ]);
  });

  test('SMPP', () => {
    const found = dissect('smpp', session(settingsOf()));
    expect(found).toMatchObject([
      { command_id: '0x00000009', system_id: 'utility', password: 'secret', interface_version: '52' },
      {
        command_id: '0x00000004',
        sequence_number: '2',
        source_addr: '95598',
        dest_addr_ton: '0x01',
        destination_addr: '8613900000001',
        'esm.submit.features': '0x01',
        priority_flag: '0x02',
        validity_period_r: '3600.000000000',
        'regdel.receipt': '0x01',
        data_coding: '0x08',
        message: '05:00:03:07:02:02:75:35:75:35:75:35:75:35',
      },
      { command_id: '0x80000005', command_status: '0x00000000', sequence_number: '9' },
      { command_id: '0x00000015' },
      { command_id: '0x00000006' },
      { command_id: '0x00000005', source_addr: '8613900000001', 'esm.submit.msg_type': '0x01' },
    ]);
  });
});
