// The members of the API's records that the console reads. Times are ISO 8601.

type Maybe = string | null;

export interface Page<Row> {
  data: Row[];
  total: number;
}

export interface Variable {
  name: string;
  type?: string;
  value: unknown;
}

export interface HistoricVariable {
  id: string;
  executionId: Maybe;
  taskId: Maybe;
  variable: Variable;
}

export interface Definition {
  id: string;
  key: string;
  version: number;
  name: Maybe;
  description: Maybe;
  deploymentId: string;
  suspended: boolean;
}

export interface DefinitionCounts {
  processDefinitionId: string;
  key: string;
  name: Maybe;
  version: number;
  running: number;
  deadLetters: number;
}

export interface ActivityCounts {
  activityId: string;
  /** Also counts the tokens of sub-processes and call activities, which do not wait themselves. */
  active: number;
  waiting: number;
  retrying: number;
  deadLetters: number;
  typicalMillis: number | null;
  samples: number;
}

export interface Statistics {
  running: number;
  activities: ActivityCounts[];
}

export interface Instance {
  id: string;
  name: Maybe;
  businessKey: Maybe;
  processDefinitionId: string;
  processDefinitionName: Maybe;
  superProcessInstanceId: Maybe;
  startUserId: Maybe;
  startTime: string;
  endTime: Maybe;
  durationInMillis: number | null;
  deleteReason: Maybe;
}

export interface Execution {
  id: string;
  parentId: Maybe;
  processInstanceId: string;
  activityId: Maybe;
  waitsFor: Maybe;
  suspended: boolean;
}

export interface Wait {
  id: string;
  processInstanceId: string;
  processDefinitionId: string;
  businessKey: Maybe;
  activityId: string;
  waitsFor: string;
  since: string;
  suspended: boolean;
  canResend: boolean;
  jobState: 'dead' | 'retrying' | null;
  exceptionMessage: Maybe;
}

export interface Job {
  id: string;
  state: 'ready' | 'scheduled' | 'running' | 'dead' | 'suspended';
  processInstanceId: Maybe;
  processDefinitionId: string;
  businessKey: Maybe;
  elementId: string;
  elementName: Maybe;
  handler: Maybe;
  topic: Maybe;
  unserved: boolean;
  retries: number;
  exceptionMessage: Maybe;
  createTime: string;
  dueDate: Maybe;
}

export interface DeadLetterGroup {
  processDefinitionKey: string;
  activityId: string;
  /** One of its errors. */
  exceptionMessage: Maybe;
  count: number;
  /** How many different errors it has. */
  errors: number;
}

export interface Task {
  id: string;
  name: Maybe;
  description: Maybe;
  taskDefinitionKey: string;
  assignee: Maybe;
  processInstanceId: string;
  processDefinitionId: string;
  createTime: string;
  dueDate: Maybe;
  suspended: boolean;
  delegationState: Maybe;
}

export interface Message {
  id: string;
  messageName: string;
  businessKey: Maybe;
  processInstanceId: Maybe;
  processDefinitionKey: Maybe;
  correlationVariables: Variable[];
  variables: Variable[];
  receiveTime: string;
  expireTime: string;
  expired: boolean;
  exceptionMessage: Maybe;
}

export interface StartTrigger {
  name: string;
  kind: Maybe;
  target: Maybe;
  origin: Maybe;
  address: Maybe;
  state: string;
  nextTime: Maybe;
  lastError: Maybe;
  lastErrorTime: Maybe;
  fileError: Maybe;
  lastEventTime: Maybe;
  runningInstances: number;
  setAside: number;
}

export interface StartRequest {
  id: string;
  trigger: string;
  label: Maybe;
  time: string;
  status: string;
  processInstanceId: Maybe;
  exceptionMessage: Maybe;
}

export interface Bucket {
  time: string;
  started: number;
  finished: number;
}

export interface Overview {
  bucketMillis: number;
  series: Bucket[];
  running: number;
  waiting: number;
  retrying: number;
  deadLetters: number;
  stuck: number;
  unmatchedMessages: number;
  userTasks: number;
  oldestWait: {
    processInstanceId: string;
    processDefinitionKey: string;
    businessKey: Maybe;
    activityId: string;
    since: string;
  } | null;
}
