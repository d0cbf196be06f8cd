// Each device adds its own packets to `Packet`, so the published types have to reach all of them.

import type { Packet } from 'statequake';
import { expectTypeOf } from 'vitest';

expectTypeOf<Packet<'request'>['method']>().toEqualTypeOf<string>();
expectTypeOf<Packet<'storage'>['newValue']>().toEqualTypeOf<string | null>();
expectTypeOf<Packet<'broadcast'>['channel']>().toEqualTypeOf<string>();
