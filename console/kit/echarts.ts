// Only the parts of the library that the console draws with.
import { BarChart, LineChart } from 'echarts/charts';
import { GridComponent, TooltipComponent } from 'echarts/components';
import { init, use as include } from 'echarts/core';
import { SVGRenderer } from 'echarts/renderers';

include([BarChart, LineChart, GridComponent, TooltipComponent, SVGRenderer]);

export { init };
