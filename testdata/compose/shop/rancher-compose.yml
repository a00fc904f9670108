version: '2'
catalog:
  name: Shop
  questions:
    - {variable: RELEASE, type: string, default: '4.2'}
    - {variable: WEB_SCALE, type: int, default: 2}
services:
  web:
    scale: ${WEB_SCALE}
