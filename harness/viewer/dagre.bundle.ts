// The build bundles this file with what it passes on, so that users do not install that.

export { type EdgeLabel, Graph, type GraphLabel, layout, type NodeLabel } from '@dagrejs/dagre';
