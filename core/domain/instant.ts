import { z } from 'zod';

export const instantSchema = z.iso.datetime({
  offset: true,
  error: 'must be an instant with an offset, such as "2027-01-31T09:00:00+08:00"',
});
